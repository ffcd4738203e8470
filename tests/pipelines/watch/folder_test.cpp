// What is deleted from a --record folder, and what never is.

#include <fcntl.h>
#include <sys/file.h>

#include <random>
#include <regex>
#include <set>
#include <thread>

#include "commands/common/private_file.hpp"
#include "commands/watch/camera_id.hpp"
#include "commands/watch/review/catalogue.hpp"
#include "watch_file.hpp"

namespace rpca::test {
namespace {

namespace fs = std::filesystem;

class Folder : public WatchFile {
 protected:
  [[nodiscard]] std::string listing() const {
    std::set<std::string> names;
    for (const fs::path& file : fs::directory_iterator{clips}) names.insert(file.filename());
    std::string text;
    for (const std::string& name : names) text += name.starts_with("index") ? "" : name + ' ';
    return text;
  }

  [[nodiscard]] std::string sheets() const {
    std::string text;
    for (const fs::path& file : fs::directory_iterator{clips / "index-data"}) text += contents(file);
    return text;
  }

  void add_clip(cli::Catalogue& catalogue, const std::string& name, std::size_t bytes, bool open = false) const {
    fs::create_directories(clips);
    std::ofstream{clips / name} << std::string(bytes, 'x');
    const cli::Catalogue::Change change{{.clip = name, .snapshot = "", .open = open}, true};
    catalogue.save({&change, 1});
  }
};

TEST_F(Folder, ASizeLimitDeletesTheOldestOfThisCameraAndNothingElse) {
  make_video(30, {8, 16, 24});
  ASSERT_EQ(watch({"--record", clips, "--name", "door", "--end", "12"}), 0) << err;
  ASSERT_EQ(watch({"--record", clips}), 0) << err;
  std::ofstream{clips / "00h00m01s.mp4"} << "someone's";
  const std::string others = "door-00h00m08s.jpg door-00h00m08s.mp4 ";
  const std::string last = "00h00m24s.jpg 00h00m24s.mp4 ";
  EXPECT_EQ(listing(), "00h00m01s.mp4 00h00m08s.jpg 00h00m08s.mp4 00h00m16s.jpg 00h00m16s.mp4 " + last + others);

  const auto room = fs::file_size(clips / "00h00m24s.mp4") + fs::file_size(clips / "00h00m24s.jpg") + 1000;
  const std::string size = std::to_string(room / 1000) + "kB";
  ASSERT_EQ(watch({"--record", clips, "--keep-size", size, "--end", "2"}), 0) << err;
  EXPECT_EQ(listing(), "00h00m01s.mp4 " + last + others);
  EXPECT_EQ(occurrences(sheets(), R"("clip")"), 2);
  ASSERT_EQ(watch({"--record", clips, "--keep-size", size, "--end", "22"}), 0) << err;
  EXPECT_EQ(listing(), "00h00m01s.mp4 00h00m16s.jpg 00h00m16s.mp4 " + others);
}

TEST_F(Folder, AnAgeLimitSparesWhatIsNewerAndWhatSomeoneHasChanged) {
  make_video(22, {8, 16});
  ASSERT_EQ(watch({"--record", clips}), 0) << err;
  const fs::path sheet = clips / "index-data/events..1.js";
  const std::string three_days_ago = "\"saved\":" + std::to_string(std::time(nullptr) - (3 * 24 * 3600));
  cli::replace_file(sheet, std::regex_replace(contents(sheet), std::regex{R"("saved":\d+)"}, three_days_ago));
  std::ofstream{clips / "00h00m08s.jpg"} << "with a note on it";
  const std::string all = listing();
  ASSERT_EQ(watch({"--record", clips, "--end", "2"}), 0) << err;
  ASSERT_EQ(watch({"--record", clips, "--end", "2", "--keep-days", "3.1"}), 0) << err;
  EXPECT_EQ(listing(), all);
  ASSERT_EQ(watch({"--record", clips, "--end", "2", "--keep-days", "2.9"}), 0) << err;
  EXPECT_EQ(listing(), "00h00m08s.jpg ");
}

TEST_F(Folder, ALimitThatCouldBeMisreadIsRefused) {
  make_video(1, {});
  for (const char* size : {"20", "G", "-1G", "0M", "5X", "nanG", "1e30T", "2GG"}) {
    EXPECT_EQ(watch({"--record", clips, std::string{"--keep-size="} + size}), 2) << size;
    EXPECT_EQ(occurrences(err, "such as 500M"), 1) << err;
  }
  EXPECT_EQ(watch({"--keep-days", "3"}), 2);
}

TEST_F(Folder, AClipThatIsBeingWrittenStaysAndOneThatWasCutOffDoesNot) {
  cli::Catalogue catalogue{clips, "yard"};
  add_clip(catalogue, "cut.mp4", 100, true);
  std::ofstream{cli::draft_of(clips / "cut.mp4")} << "half";
  add_clip(catalogue, "open.mp4", 100, true);
  const cli::Descriptor writer{open((clips / "open.mp4").c_str(), O_WRONLY | O_CLOEXEC)};
  ASSERT_EQ(flock(writer.get(), LOCK_EX), 0);
  catalogue.tidy({});
  EXPECT_EQ(listing(), "cut.mp4 open.mp4 ");
  EXPECT_EQ(occurrences(sheets(), "cut-off"), 1);
  catalogue.tidy({.bytes = 1});
  EXPECT_EQ(listing(), "open.mp4 ");
}

TEST_F(Folder, ADamagedOrForgedListDeletesNothingOutsideIt) {
  cli::Catalogue catalogue{clips, ""};
  add_clip(catalogue, "a.mp4", 4);
  std::ofstream{clips / "../precious"} << "1234";
  fs::create_symlink("../precious", clips / "link.mp4");
  for (const std::string entry : {R"({"saved":1,"clip":"../precious","clip-bytes":4})", "{\"saved\":1,\"cl", "7",
                                  R"({"saved":1,"clip":"link.mp4","open":true,"snapshot":7})"}) {
    std::ofstream{clips / "index-data/events..1.js"} << "rpcaSheet([" << entry << "]);\n";
    catalogue.tidy({.days = 1, .bytes = 1});
    EXPECT_EQ(listing(), "a.mp4 link.mp4 ");
    EXPECT_EQ(contents(clips / "../precious"), "1234");
  }
}

TEST_F(Folder, SomeoneElsesPageIsLeftAloneAndAnOldOneIsRenewed) {
  make_video(1, {});
  fs::create_directories(clips);
  std::ofstream{clips / "index.html"} << "<p>mine";
  ASSERT_EQ(watch({"--record", clips}), 0);
  EXPECT_EQ(occurrences(err, "no review page"), 1) << err;
  EXPECT_EQ(contents(clips / "index.html"), "<p>mine");
  std::ofstream{clips / "index.html"} << R"(<meta name="generator" content="rpca">)";
  ASSERT_EQ(watch({"--record", clips}), 0);
  EXPECT_EQ(occurrences(contents(clips / "index.html"), "</html>"), 1);
}

TEST_F(Folder, WritersThatShareItLoseNoEntry) {
  fs::create_directories(clips);
  std::vector<std::jthread> writers;
  for (const std::string camera : {"yard", "yard", "door"}) {
    writers.emplace_back([this, camera, number = writers.size()] {
      cli::Catalogue catalogue{clips, camera};
      for (int batch = 0; batch < 10; ++batch) {
        catalogue.save(
            std::vector<cli::Catalogue::Change>(30, {{.clip = std::to_string(number), .snapshot = ""}, true}));
      }
    });
  }
  writers.clear();
  EXPECT_EQ(occurrences(sheets(), R"("clip")"), 900);
  EXPECT_EQ(occurrences(contents(clips / "index-data/sheets.js"), "events."), 3 + 2);
}

TEST(CameraId, IsPlainAndKeepsAnyTwoNamesApart) {
  EXPECT_EQ(cli::camera_id("Front door-2"), "Front_door-2");
  std::mt19937 random{1};
  std::set<std::string> names;
  std::set<std::string> ids;
  for (int i = 0; i < 500; ++i) {
    std::string name(1 + (random() % 80), '\0');
    for (char& c : name) c = "ab-/.+#\xc3\xa9\n"[random() % 10];
    const std::string id = cli::camera_id(name);
    EXPECT_TRUE(!id.empty() && id[0] != '-' && id.find_first_not_of("abcdef0123456789-") == std::string::npos) << id;
    names.insert(name);
    ids.insert(id);
  }
  EXPECT_EQ(ids.size(), names.size());
}

}  // namespace
}  // namespace rpca::test
