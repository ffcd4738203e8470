// What a camera that runs as a service needs: settings in a file, the unit, and a model that never stops it.
#include <regex>

#include "command_fixture.hpp"

namespace rpca::test {
namespace {

namespace fs = std::filesystem;

using Service = Command;

TEST_F(Service, SettingsComeFromFilesAndTheCommandLineWins) {
  write_bytes("all.toml", "mask = 'no.y4m'\nend = 2\noverwrite = false\nzones = '0,0,1,0.1; 0,0.9,1,0.1'\n");
  write_bytes("one.toml",
              "\xEF\xBB\xBF# Yard\r\ninput = [\"in.y4m\", 'in.y4m']\r\nmask = \"a #1, \\\"b\\\".y4m\" # here\r\n"
              "frame_rate = 5.0\r\n");
  succeed("rpca split --config all.toml --config one.toml");
  EXPECT_EQ(read_whole("a #1, \"b\".y4m").size(), 10);
  succeed("rpca split --end 1 --config all.toml --config one.toml --overwrite in.y4m");
  EXPECT_EQ(read_whole("a #1, \"b\".y4m").size(), 5);
  EXPECT_FALSE(fs::exists("no.y4m"));
}

TEST_F(Service, AMistakeInTheSettingsIsNamedByItsLineAndShowsNoPassword) {
  for (const auto& [line, cause] : {std::pair{"password = s3cr", "line 2: this is not TOML"},
                                    {"input = \"rtsp://me:s3cr@127.0.0.1", "line 2: this is not TOML"},
                                    {"passwort = 's3cr'", "line 2: there is no setting 'passwort'"},
                                    {"timeout = 'rtsp://me:s3cr@127.0.0.1'", "line 2: --timeout takes a number"},
                                    {"password = 0x10", "line 2: password takes text"},
                                    {"show = 'no'", "line 2: show takes true or false"},
                                    {"end = 2", "line 2: this is not TOML"},
                                    {"[yard]", "line 2: settings have no sections"},
                                    {"", "INPUT is required"}}) {
    write_bytes("a.toml", std::string{"end = 1\n"} + line);
    fail("rpca watch --config a.toml", 2, cause);
    EXPECT_EQ(occurrences(contents(folder / "log.err"), "s3cr"), 0) << line;
  }
  fail("rpca watch --config none.toml", 2, "No such file");
  fail("rpca watch --config .", 2, "Is a directory");
}

TEST_F(Service, AReaderThatTakesNoMoreMessagesStopsNothing) {
  succeed(
      "{ timeout 0.2 cat /dev/zero; rpca split in.y4m --size 8x8 --mask m.y4m; echo $? >status; } 2>&1 | "
      "until [ -s status ]; do sleep 0.05; done");
  EXPECT_EQ(contents("status"), "0\n");
}

TEST_F(Service, TheUnitIsValidAndItsCommandRuns) {
  const std::string unit = std::regex_replace(contents(RPCA_UNIT), std::regex{R"(ExecStart=".*" watch --config ".*")"},
                                              "ExecStart='" RPCA_COMMAND "' watch --config '" RPCA_UNIT_SETTINGS "'");
  write_bytes("rpca@.service", unit);
  succeed("systemd-analyze verify --man=no --recursive-errors=no ./rpca@yard.service");

  std::smatch start;
  ASSERT_TRUE(std::regex_search(unit, start, std::regex{"ExecStart=(.*)%d/%i"}));
  fs::create_directories("cameras/yard");
  write_bytes("yard.toml", "input = '../../in.y4m'\n");
  succeed("cd cameras/yard && " + start[1].str() + "../../yard.toml");
  EXPECT_EQ(listing("cameras/yard"), "events.jsonl scene.model");
  EXPECT_NE(listing("clips"), "");
}

TEST_F(Service, AModelThatCannotBeUsedIsSetAsideIfItWouldBeSavedOver) {
  write("grey.y4m", render({.width = 64, .height = 48, .pixel = "GRAY8"}, 10));
  succeed("rpca watch grey.y4m --save-model model");
  const std::string other = contents("model");
  int number = 0;
  for (const std::string& bytes : {other, other.substr(0, 30), std::string{}, std::string(999, '\0')}) {
    write_bytes("model", bytes);
    fail("rpca watch in.y4m --load-model model --save-model new", 1, "model file model");
    const std::string aside = ++number == 1 ? "model.unused" : fmt::format("model.unused-{}", number);
    fail("rpca watch in.y4m --load-model model --save-model ./model", 0, "set aside as " + aside + ",");
    EXPECT_EQ(contents(aside), bytes);
    succeed("rpca watch in.y4m --load-model model --end 0.1");
  }
}

}  // namespace
}  // namespace rpca::test
