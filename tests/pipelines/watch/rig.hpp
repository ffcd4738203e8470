#pragma once

#include <gtest/gtest.h>
#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace rpca::test {

/// Polls `done`. The patience is for loaded machines: tests go on as soon as it holds.
[[nodiscard]] bool eventually(const std::function<bool()>& done,
                              std::chrono::milliseconds patience = std::chrono::seconds{40});

[[nodiscard]] std::string contents(const std::filesystem::path& path);
[[nodiscard]] int occurrences(const std::string& text, const std::string& part);

/// A program that runs beside the test, and is killed at the end of it.
class Child {
 public:
  /// Its standard output and error go to files whose names begin with `log`.
  Child(std::vector<std::string> words, const std::filesystem::path& log, std::vector<std::string> variables = {});
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  [[nodiscard]] pid_t pid() const { return pid_; }
  [[nodiscard]] std::string out() const { return contents(log_ + ".out"); }
  [[nodiscard]] std::string err() const { return contents(log_ + ".err"); }

  void signal(int number);
  [[nodiscard]] bool running();
  /// As a shell gives it; -1 if the program does not end.
  int exit_status();

 private:
  std::string log_;
  pid_t pid_ = 0;
  std::optional<int> status_;
};

/// A port on 127.0.0.1 that no one else is given. It refuses connections until a server of the test listens on it.
class Port {
 public:
  Port();
  Port(const Port&) = delete;
  Port& operator=(const Port&) = delete;
  ~Port();

  [[nodiscard]] const std::string& number() const { return number_; }

 private:
  int socket_;
  std::string number_;
};

/// What a player makes of a file. An intruder is anything brighter than 190.
struct Playback {
  std::string codec;
  int width = 0;
  int frames = 0;
  double length = 0;         ///< the time of the last frame
  double stated_length = 0;  ///< by the file's header
  double intruder_enters = -1;
  double intruder_leaves = -1;
};

[[nodiscard]] Playback play(const std::filesystem::path& file);

/// Whether a file has been closed, which fills in the size of Matroska's segment and ends an MP4's fragments.
[[nodiscard]] bool is_complete(const std::filesystem::path& file);

/// Gives each test an empty folder.
class WithFolder : public testing::Test {
 protected:
  WithFolder();
  ~WithFolder() override;

  /// The videos in `clips`, by name.
  [[nodiscard]] std::vector<std::filesystem::path> recordings() const;

  const std::filesystem::path folder;
  const std::filesystem::path clips = folder / "clips" / "100% \"yard\" !";
};

}  // namespace rpca::test
