#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace rpca::cli {

/// One `--name VALUE`, or one positional argument. The parser, --help, the man page and completion all read this.
struct Flag {
  std::string name;        ///< without dashes
  std::string value_name;  ///< such as FILE or SECONDS; empty for a switch, which is set to "true" or "false"
  std::string help;
  /// Takes the user's text. Throws std::invalid_argument saying what is wrong with it.
  std::function<void(const std::string&)> set;
  std::string default_text{};
  std::vector<std::string> choices{};
  bool repeats = false;    ///< it may come several times
  bool is_secret = false;  ///< only --config can set it, since all users of a machine see a command line
};

struct Usage {
  std::string name;
  std::string summary;          ///< one sentence
  std::vector<Flag> arguments;  ///< positional, and all required
  std::vector<Flag> flags;
  std::vector<std::string> examples{};  ///< whole command lines
};

/// A subcommand of `rpca`. It reports failure by throwing: the message becomes the one line that the user sees.
class Command {
 public:
  Command() = default;
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  virtual ~Command() = default;

  /// The flags write into this object.
  [[nodiscard]] virtual Usage usage() = 0;
  virtual void run() = 0;
};

using Commands = std::vector<std::unique_ptr<Command>>;

/// A command line that makes no sense. Exits with 2, where other failures exit with 1.
class UsageError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// Parses the command line and runs the subcommand that it names, or prints the help that it asks for.
void dispatch(const Commands& commands, int argc, const char* const* argv);

/// All of main(): dispatch() with signals caught, and any exception turned into one line and the exit status.
[[nodiscard]] int run_program(const Commands& commands, int argc, const char* const* argv);

/// As it was started, without its folder.
[[nodiscard]] std::string program_name();

}  // namespace rpca::cli
