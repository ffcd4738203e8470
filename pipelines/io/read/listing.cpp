#include "io/read/listing.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string_view>
#include <system_error>
#include <utility>

#include "io/read/names.hpp"

namespace rpca::io {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

constexpr std::string_view kImages = ".png .jpg .jpeg .tif .tiff .bmp .pgm .ppm .pnm .webp .avif ";
constexpr std::string_view kOtherPictures =
    ".heic .heif .hif .jxl .jp2 .jfif .gif .exr .dpx .tga .pbm .psd .fits .dng .cr2 .cr3 .nef .arw .raf .orf .rw2 "
    ".pef ";
constexpr std::string_view kVideos =
    ".mp4 .m4v .mov .3gp .mkv .webm .avi .ts .mts .m2ts .mpg .mpeg .m2v .vob .flv .wmv .asf .ogv .mxf .dv .dav .nut "
    ".y4m .h264 .264 .h265 .265 .hevc .mjpeg .mjpg ";
constexpr std::string_view kLists = ".txt .m3u ";
constexpr std::size_t kMostThumbnails = 3;  // for each video

// `extensions` has a space after each.
bool ends_in(const fs::path& name, std::string_view extensions) {
  return name.has_extension() && extensions.find(lower_case_extension(name) + ' ') != std::string_view::npos;
}

Paths those_of(const Paths& files, std::string_view extensions) {
  Paths result;
  std::ranges::copy_if(files, std::back_inserter(result),
                       [&](const fs::path& file) { return ends_in(file, extensions); });
  return result;
}

void add(Paths& paths, const Paths& more) { paths.insert(paths.end(), more.begin(), more.end()); }

bool is_pattern(const fs::path& location) {
  std::error_code ignored;
  return location.string().find_first_of("*?") != std::string::npos && !fs::exists(location, ignored);
}

Paths entries_of(const fs::path& folder, const std::string& pattern, Entries kind) {
  // FNM_PERIOD leaves out hidden files, such as the ._NAME.png that macOS puts beside each picture.
  return list_folder(folder, kind, [&](const std::string& name) {
    return name == pattern || fnmatch(pattern.c_str(), name.c_str(), FNM_PERIOD) == 0;
  });
}

Paths matches_of(const fs::path& pattern, Entries kind) {
  const fs::path parent = pattern.parent_path();
  Paths found;
  for (const fs::path& folder : is_pattern(parent) ? matches_of(parent, Entries::kFolders) : Paths{parent}) {
    add(found, entries_of(folder, pattern.filename(), kind));
  }
  return found;
}

// Recorders keep a folder for each day, or for each hour within it.
Paths videos_below(const fs::path& folder) {
  Paths videos;
  for (const fs::path& inner : entries_of(folder, "*", Entries::kFolders)) {
    if (fs::is_symlink(inner) || inner.filename() == "lost+found") continue;
    add(videos, those_of(entries_of(inner, "*", Entries::kFiles), kVideos));
    add(videos, videos_below(inner));
  }
  return videos;
}

std::string describe(const Paths& files, std::string_view noun, std::string_view remark = "") {
  if (files.empty()) return {};
  std::string text = fmt::format("{} {}{}{}", files.size(), noun, files.size() == 1 ? "" : "s", remark);
  for (std::size_t i = 0; i < std::min(files.size(), kMostNamed); ++i)
    text += (i == 0 ? ": " : ", ") + files[i].filename().string();
  return files.size() > kMostNamed ? text + " and more" : text;
}

std::string joined(const std::string& first, const std::string& second) {
  return first + (first.empty() || second.empty() ? "" : "; ") + second;
}

Listing choose(const Paths& files, bool prefer_videos) {
  Listing listing{those_of(files, kImages), those_of(files, kVideos), {}, true};
  const bool are_thumbnails = listing.images.size() <= (prefer_videos ? kMostThumbnails * listing.videos.size() : 0);
  if (are_thumbnails && !listing.videos.empty()) {
    listing.thumbnails.swap(listing.images);
    listing.left_out = describe(listing.thumbnails, "image");
  } else {
    listing.left_out = joined(describe(those_of(files, kOtherPictures), "picture", " of a kind that is not supported"),
                              describe(std::exchange(listing.videos, {}), "video"));
  }
  return listing;
}

Listing list_collection(const fs::path& location, bool prefer_videos) {
  const bool folder = !is_pattern(location);
  const Paths files = folder ? entries_of(location, "*", Entries::kFiles) : matches_of(location, Entries::kFiles);
  Listing listing = choose(files, prefer_videos);
  if (!listing.images.empty() || !listing.videos.empty()) return listing;
  if (!listing.left_out.empty()) throw std::runtime_error("it holds only " + listing.left_out);
  // A pattern that spells out an extension may name any kind of video.
  const bool names_kind = location.has_extension() && !is_pattern(location.extension());
  listing.videos = folder ? videos_below(location) : names_kind ? files : Paths{};
  if (!listing.videos.empty()) return listing;
  throw std::runtime_error(folder ? "the folder holds no images or videos" : "no image or video has such a name");
}

Listing list_location(const fs::path& location, bool prefer_videos, bool is_alone) {
  std::error_code ignored;
  if (fs::is_directory(location, ignored) || is_pattern(location)) return list_collection(location, prefer_videos);
  const auto numbered = fs::exists(location, ignored) ? std::nullopt : NumberedName::parse(location);
  if (numbered && (ends_in(location, kImages) || ends_in(location, kVideos))) {
    const Paths files = numbered->existing();
    if (files.empty()) throw std::runtime_error("no image or video has such a name");
    return choose(files, prefer_videos);
  }
  // One AVIF file may be a clip, and so may what comes through a pipe.
  const bool may_be_clip = ends_in(location, ".avif ") || !fs::is_regular_file(location, ignored);
  const bool still = ends_in(location, kImages) && (!is_alone || !may_be_clip);
  return still ? Listing{.images = {location}} : Listing{.videos = {location}};
}

Paths lines_of(const fs::path& list) {
  constexpr std::size_t kLongestPath = 4096;
  std::ifstream file{list};
  if (!file) throw std::system_error(errno, std::generic_category());
  Paths entries;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
    line.erase(line.find_last_not_of(" \t\r") + 1);
    line.erase(0, line.find_first_not_of(" \t"));
    if (line.size() > kLongestPath || line.find_first_of(std::string{'\0', '\r'}) != std::string::npos) {
      throw std::runtime_error("a list of videos must have one name on each line, in UTF-8");
    }
    if (line.size() > 2 && line.starts_with('"') && line.ends_with('"')) line = line.substr(1, line.size() - 2);
    if (line.empty() || line.starts_with('#')) continue;
    entries.push_back(line.find("://") == std::string::npos ? list.parent_path() / line : fs::path{line});
  }
  if (entries.empty()) throw std::runtime_error("the list names no videos");
  return entries;
}

}  // namespace

bool is_video_name(const fs::path& name) { return ends_in(name, kVideos); }

Listing list_inputs(const std::vector<std::string>& locations, bool prefer_videos) {
  Paths entries;
  Listing all{.is_collection = locations.size() > 1};
  for (const std::string& location : locations) {
    std::error_code ignored;
    const bool is_list = ends_in(location, kLists) && fs::is_regular_file(location, ignored);
    add(entries, is_list ? lines_of(location) : Paths{location});
    all.is_collection |= is_list;
  }
  const bool is_alone = !all.is_collection;
  for (const fs::path& entry : entries) {
    std::error_code ignored;
    if (!is_alone &&
        (entry == "-" || (entry.string().find("://") != std::string::npos && !fs::exists(entry, ignored)))) {
      throw std::runtime_error("only files can be joined, and no pipes or addresses");
    }
    const Listing part = list_location(entry, prefer_videos, is_alone);
    add(all.images, part.images);
    add(all.videos, part.videos);
    add(all.thumbnails, part.thumbnails);
    all.is_collection |= part.is_collection;
    all.left_out = joined(all.left_out, part.left_out);
  }
  if (!all.images.empty() && !all.videos.empty()) throw std::runtime_error("images and videos cannot be joined");
  return all;
}

}  // namespace rpca::io
