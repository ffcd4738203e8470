#include "commands/watch/alerts/hook.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <vector>

#include "commands/common/private_file.hpp"

namespace rpca::cli {
namespace {

constexpr std::chrono::seconds kLongestHook{60};

std::vector<std::string> hook_environment(const std::string& camera, const Alert& alert) {
  std::vector<std::string> variables{fmt::format("RPCA_EVENT={}", alert.kind), "RPCA_NAME=" + camera,
                                     "RPCA_SNAPSHOT=" + alert.snapshot.string(),
                                     "RPCA_RECORDING=" + alert.recording.string()};
  constexpr std::array kWithheld{
      "RPCA_EVENT=", "RPCA_NAME=", "RPCA_SNAPSHOT=", "RPCA_RECORDING=", "RPCA_PASSWORD=", "RPCA_MQTT_PASSWORD="};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (std::ranges::none_of(kWithheld, [&](const char* name) { return variable.starts_with(name); })) {
      variables.emplace_back(variable);
    }
  }
  return variables;
}

/// In a process group of its own, so that Ctrl-C lets it finish and a kill reaches its children.
pid_t start_shell(std::string command, std::vector<std::string> variables, std::string_view input) {
  // A file, unlike a pipe, takes a line of any length whether or not the command reads it.
  const Descriptor text{memfd_create("event", MFD_CLOEXEC)};
  if (!text) throw std::system_error(errno, std::generic_category());
  write_all(text.get(), input);
  lseek(text.get(), 0, SEEK_SET);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, text.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);  // standard output is for events
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  sigset_t ignored_here;
  sigemptyset(&ignored_here);
  sigaddset(&ignored_here, SIGPIPE);
  sigaddset(&ignored_here, SIGXFSZ);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &ignored_here);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  std::string shell = "/bin/sh";
  std::string flag = "-c";
  const std::array<char*, 4> arguments{shell.data(), flag.data(), command.data(), nullptr};
  std::vector<char*> environment(variables.size() + 1);
  std::ranges::transform(variables, environment.begin(), [](std::string& variable) { return variable.data(); });
  pid_t child = 0;
  const int error = posix_spawn(&child, shell.c_str(), &files, &attributes, arguments.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error(error, std::generic_category());
  return child;
}

/// Returns what went wrong, if anything.
std::string await_shell(pid_t child, const Outbox<Alert>::Queue& alerts) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + kLongestHook;
  int status = 0;
  for (auto pause = 1ms; waitpid(child, &status, WNOHANG) == 0; pause = std::min(pause + 1ms, 20ms)) {
    const bool overdue = std::chrono::steady_clock::now() >= deadline;
    if (overdue || alerts.abandoned()) {
      killpg(child, SIGKILL);
      waitpid(child, nullptr, 0);
      return overdue ? fmt::format("was killed after {} s", kLongestHook.count()) : "";
    }
    std::this_thread::sleep_for(pause);
  }
  if (WIFSIGNALED(status)) return fmt::format("died of signal {}", WTERMSIG(status));
  return WEXITSTATUS(status) == 0 ? "" : fmt::format("exited with {}", WEXITSTATUS(status));
}

}  // namespace

void run_hooks(const std::string& command, const std::string& camera, Outbox<Alert>::Queue& alerts) {
  // A command that fails for some kinds of event and not for others would otherwise fill the log.
  constexpr std::chrono::minutes kRepeatAfter{10};
  std::string last_trouble;
  std::chrono::steady_clock::time_point last_warning;
  while (const std::optional<Alert> alert = alerts.take()) {
    std::string trouble;
    try {
      trouble = await_shell(start_shell(command, hook_environment(camera, *alert), alert->line + '\n'), alerts);
    } catch (const std::system_error& error) {
      trouble = fmt::format("could not be started ({})", error.what());
    }
    const auto now = std::chrono::steady_clock::now();
    if (trouble.empty() || (trouble == last_trouble && now < last_warning + kRepeatAfter)) continue;
    // The command itself may hold a token.
    warn(fmt::format("the --on-event command {} on {}", trouble, alert->kind));
    last_trouble = trouble;
    last_warning = now;
  }
}

}  // namespace rpca::cli
