#include "rpca/model_file.hpp"

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <zlib.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <random>
#include <string>

namespace rpca {
namespace {

namespace fs = std::filesystem;

// As docs/model-file.md has them.
constexpr std::size_t kVersionAt = 8;
constexpr std::size_t kSamplesAt = 24;
constexpr std::size_t kHeaderChecksumAt = 44;

VideoFormat small_video() { return {&pixel_format("I420"), 6, 4}; }

/// Every byte tells where it belongs.
Snapshot numbered(const VideoFormat& format, int samples = 3) {
  Snapshot snapshot{format, {}};
  for (int sample = 0; sample < samples; ++sample) {
    Frame picture{format};
    int next = sample * 50;
    for (int plane = 0; plane < format.pixel->plane_count(); ++plane) {
      for (int y = 0; y < format.plane_rows(plane); ++y) {
        for (int x = 0; x < format.plane_row_bytes(plane); ++x) picture.view().row(plane, y)[x] = next++;
      }
    }
    snapshot.samples.push_back({(samples - 1 - sample) * 2.5, std::move(picture)});
  }
  return snapshot;
}

void expect_same(const Snapshot& a, const Snapshot& b) {
  ASSERT_EQ(a.format, b.format);
  ASSERT_EQ(a.samples.size(), b.samples.size());
  for (std::size_t i = 0; i < a.samples.size(); ++i) {
    EXPECT_EQ(a.samples[i].age, b.samples[i].age);
    for (int plane = 0; plane < a.format.pixel->plane_count(); ++plane) {
      for (int y = 0; y < a.format.plane_rows(plane); ++y) {
        ASSERT_EQ(0, std::memcmp(a.samples[i].picture.view().row(plane, y), b.samples[i].picture.view().row(plane, y),
                                 a.format.plane_row_bytes(plane)));
      }
    }
  }
}

std::string contents(const fs::path& path) {
  std::ifstream file{path, std::ios::binary};
  return {std::istreambuf_iterator<char>{file}, {}};
}

void put(std::string& bytes, std::size_t at, std::uint32_t value) { std::memcpy(&bytes[at], &value, sizeof value); }

/// Makes both checksums right, so that the checks behind them are reached.
std::string resealed(std::string bytes) {
  for (const std::size_t at : {kHeaderChecksumAt, bytes.size() - 4}) {
    put(bytes, at, crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), at));
  }
  return bytes;
}

class ModelFile : public testing::Test {
 protected:
  ModelFile() { fs::create_directories(folder); }
  ~ModelFile() override { fs::remove_all(folder); }

  /// Empty if `bytes` load.
  std::string refusal(const std::string& bytes, const VideoFormat& format = small_video()) {
    fs::remove(path);
    std::ofstream{path, std::ios::binary} << bytes;
    try {
      static_cast<void>(load_model(path, format));
      return {};
    } catch (const std::runtime_error& error) {
      EXPECT_NE(std::strstr(error.what(), path.c_str()), nullptr);
      return error.what();
    }
  }

  void expect_refusal(const std::string& bytes, const char* cause, const VideoFormat& format = small_video()) {
    const std::string message = refusal(bytes, format);
    EXPECT_NE(message.find(cause), std::string::npos) << message;
  }

  const fs::path folder = fs::path{testing::TempDir()} / ("rpca-model-" + std::to_string(getpid()));
  const fs::path path = folder / "yard.model";
  const std::string version_1 = contents(RPCA_VERSION_1_MODEL);
};

TEST_F(ModelFile, EveryPixelFormatComesBackAsItWas) {
  for (const PixelFormat& pixel : pixel_formats()) {
    const Snapshot snapshot = numbered({&pixel, 7, 5, true});
    save_model(snapshot, path);
    expect_same(load_model(path, snapshot.format), snapshot);
  }
  EXPECT_EQ(std::distance(fs::directory_iterator{folder}, {}), 1);
}

TEST_F(ModelFile, Version1StillLoads) {
  expect_same(load_model(RPCA_VERSION_1_MODEL, small_video()), numbered(small_video()));
}

TEST_F(ModelFile, AnotherVideoIsRefusedWithBothFormats) {
  expect_refusal(version_1, "6x4 I420 (limited range), and the video is 8x4 I420", {&pixel_format("I420"), 8, 4});
  expect_refusal(version_1, "the video is 6x4 YV12", {&pixel_format("YV12"), 6, 4});
  expect_refusal(version_1, "the video is 6x4 I420 (full range)", {&pixel_format("I420"), 6, 4, true});
}

TEST_F(ModelFile, ALaterVersionAndAForeignFileAreNamed) {
  std::string later = version_1;
  put(later, kVersionAt, 2);
  expect_refusal(later, "version 2");
  expect_refusal("", "not a saved model");
  expect_refusal("\x89PNG and so on", "not a saved model");
}

TEST_F(ModelFile, EveryCutAndEveryFlippedBitIsRefused) {
  ASSERT_EQ(refusal(version_1), "");
  for (std::size_t at = 0; at < version_1.size(); ++at) {
    ASSERT_NE(refusal(version_1.substr(0, at)), "") << at;
    for (int bit = 0; bit < 8; ++bit) {
      std::string flipped = version_1;
      flipped[at] = static_cast<char>(flipped[at] ^ (1 << bit));
      ASSERT_NE(refusal(flipped), "") << at;
    }
  }
  expect_refusal(version_1 + '\n', "damaged");
}

TEST_F(ModelFile, ACountThatTheFileCannotHoldIsRefusedBeforeAnySampleIsRead) {
  std::string bytes = version_1;
  put(bytes, kSamplesAt, 0xffffffff);
  expect_refusal(resealed(bytes), "4294967295 samples");
  put(bytes, kSamplesAt, 4000);
  expect_refusal(resealed(bytes), "should have");
}

TEST_F(ModelFile, MutationsWithRightChecksumsAreRefusedOrWriteBackTheSame) {
  std::mt19937 random{1};
  int loaded = 0;
  for (int round = 0; round < 1500; ++round) {
    std::string bytes = version_1;
    const std::array<std::uint32_t, 5> values{0, 1, 0x7ff80000, 0xffffffff, static_cast<std::uint32_t>(random())};
    put(bytes, 4 * (random() % 14), values[random() % values.size()]);
    if (random() % 4 == 0) bytes.resize(52 + (random() % 200));
    bytes = resealed(bytes);
    if (!refusal(bytes).empty() || ++loaded > 40) continue;
    save_model(load_model(path, small_video()), path);
    ASSERT_EQ(contents(path), bytes);
  }
  EXPECT_GT(loaded, 40);
}

TEST_F(ModelFile, AFailedWriteLeavesTheEarlierFileWhole) {
  save_model(numbered(small_video()), path);
  const std::string earlier = contents(path);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{1000, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  EXPECT_THROW(save_model(numbered(small_video(), 40), path), std::system_error);
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_EQ(contents(path), earlier);
  EXPECT_EQ(std::distance(fs::directory_iterator{folder}, {}), 1);
}

TEST_F(ModelFile, NeverReplacesAFileOfAnotherKind) {
  std::ofstream{path} << "a holiday video";
  EXPECT_THROW(save_model(numbered(small_video()), path), std::runtime_error);
  EXPECT_EQ(contents(path), "a holiday video");
}

TEST_F(ModelFile, KeepsLinksAndPermissions) {
  save_model(numbered(small_video()), path);
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(path, folder / "link");
  save_model(numbered(small_video(), 5), folder / "link");
  EXPECT_EQ(load_model(path, small_video()).samples.size(), 5);
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(ModelFile, IsForItsOwnerAndGroupAlone) {
  const mode_t usual = umask(022);
  for (int round = 0; round < 2; ++round) {
    save_model(numbered(small_video()), path);
    EXPECT_EQ(fs::status(path).permissions(), static_cast<fs::perms>(0640));
    fs::permissions(path, fs::perms::others_read, fs::perm_options::add);
  }
  umask(usual);
}

TEST_F(ModelFile, WhatIsNoFileIsRefusedWithoutWaiting) {
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  for (const fs::path& odd : {path, folder, folder / "no" / "such"}) {
    EXPECT_THROW(static_cast<void>(load_model(odd, small_video())), std::runtime_error);
    EXPECT_THROW(save_model(numbered(small_video()), odd), std::runtime_error);
  }
}

}  // namespace
}  // namespace rpca
