#pragma once

#include <fmt/core.h>

#include "clips.hpp"

namespace rpca::test {

// Someone is in the middle at the start and walks out; a second one crosses later.
inline Script street(std::string_view pixel = "I420") {
  return {.pixel = pixel, .fps = 10, .actors = {{.path = {{0, 0.5, 0.3}, {2, 1.2, 0.3}}}, crossing(2, 6, 0.7)}};
}

class Command : public InFolder {
 protected:
  struct Outcome {
    int status = 0;
    std::string out;
    std::string err;
  };

  /// `line` is for bash, with the command and the recipes on the path.
  Child start(const std::string& line) {
    const std::string path =
        fmt::format("PATH='{}':'{}':$PATH", std::filesystem::path{RPCA_COMMAND}.parent_path().string(), RPCA_RECIPES);
    return {{"bash", "-o", "pipefail", "-c", path + "; " + line}, folder / "log"};
  }

  Outcome run(const std::string& line) {
    Child child = start(line);
    const int status = child.exit_status();
    return {status, child.out(), child.err()};
  }

  void succeed(const std::string& line) {
    const Outcome outcome = run(line);
    EXPECT_EQ(outcome.status, 0) << line;
    EXPECT_EQ(outcome.err, "") << line;
  }

  void fail(const std::string& line, int status, const std::string& cause) {
    const Outcome outcome = run(line);
    EXPECT_EQ(outcome.status, status) << line;
    EXPECT_TRUE(outcome.err.starts_with("rpca: ") && occurrences(outcome.err, "\n") == 1 &&
                occurrences(outcome.err, cause) == 1)
        << line << "\n"
        << outcome.err;
  }

  Command() { write("in.y4m", clip); }

  const SyntheticScene scene{street()};
  const Pictures clip = render(street(), 60);
};

}  // namespace rpca::test
