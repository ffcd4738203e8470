// `rpca decompose` beside a NumPy script, both as whole commands.

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <fstream>
#include <opencv2/core.hpp>
#include <sstream>

#include "cli/flags.hpp"
#include "commands/decompose/npy_file.hpp"
#include "experiment.hpp"

namespace rpca::paper {
namespace {

struct Case {
  std::string name;
  std::string clip;  // none for the cube
  cli::FrameChoice part;
  int frames = 0;
};

std::vector<Case> cases() {
  return {{"small", "CAVIAR1", {.every = 38, .scale = 0.25, .grey = true}, 16},
          {"small-long", "CAVIAR1", {.every = 9, .scale = 0.25, .grey = true}, 64},
          {"medium", "HighwayI", {.every = 13, .grey = true}, 32},
          {"large", "CAVIAR1", {.every = 38}, 16},
          {"wide", "CAVIAR1", {.scale = 1.0 / 32, .grey = true}, 600},
          {"cube", "", {}}};
}

struct Run {
  double whole = 0;
  double solver = 0;
  double megabytes = 0;
};

std::string read_text(const fs::path& path) { return (std::ostringstream{} << std::ifstream{path}.rdbuf()).str(); }

double number_after(const std::string& text, std::string_view words) {
  const std::size_t place = text.find(words);
  if (place == std::string::npos) throw std::runtime_error(fmt::format("'{}' is missing from: {}", words, text));
  return std::stod(text.substr(place + words.size()));
}

// Leaves the command's output, its peak memory and its wall time in `log`. GNU time measures the memory, because a
// child of this process would start with this one's peak.
void run_logged(std::vector<std::string> words, const fs::path& log) {
  words.insert(words.begin(), {"time", "--format=peak %M"});
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0644);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  const auto start = std::chrono::steady_clock::now();
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start GNU time");
  int status = 1;
  waitpid(child, &status, 0);
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
  if (status != 0) throw std::runtime_error(fmt::format("{} failed: {}", words[2], read_text(log)));
  std::ofstream{log, std::ios::app} << "wall " << wall.count() << "\n";
}

Run read_log(const fs::path& log, std::string_view before_solver_time) {
  const std::string text = read_text(log);
  return {number_after(text, "wall "), number_after(text, before_solver_time), number_after(text, "peak ") / 1024};
}

class Speed : public cli::Command {
 public:
  cli::Usage usage() override {
    return {"speed",
            "Time rpca decompose beside a NumPy script, and compare their results.",
            {cli::text_flag("data", "DATA", "The folder with clips/ and matrices/.", data_),
             cli::text_flag("script", "SCRIPT",
                            "Is run as SCRIPT METHOD IN.npy OUT.npy, and prints 'N iterations, T s'.", script_)},
            {cli::text_flag("out", "DIR", "Where the inputs and results go.", out_),
             cli::text_flag("case", "NAME", "Run one case only.", case_),
             cli::text_flag("method", "NAME", "Run one method only.", method_),
             cli::switch_flag("reuse", "Take the script's runs from DIR, and skip those that are not there.", reuse_)}};
  }

  void run() override {
    fs::create_directories(out_);
    print_head("Seconds and peak memory",
               {"Input", "Method", "Solver", "Command", "MB", "NumPy solver", "NumPy command", "NumPy MB",
                "Solver ratio", "Command ratio", "Mean difference"});
    for (const Case& input : cases()) {
      if (case_.empty() || case_ == input.name) run_case(input);
    }
  }

 private:
  void run_case(const Case& input) const {
    // The cube is in grey levels too, so that differences compare.
    const Matrix data =
        input.clip.empty()
            ? to_matrix(255 * as_mat(salt_and_pepper(read_pines(data_), 0.1, 1)))
            : to_matrix(as_mat(read_clip(data_, input.clip, input.part).matrix()).colRange(0, input.frames));
    const fs::path file = fs::path{out_} / (input.name + ".npy");
    cli::FileClaims claims{true};
    cli::OutputFile output{file, claims};
    write_npy(data.values(), {{data.rows(), data.cols()}, 1}, NpyType::kFloat32, 1,
              [&](auto bytes) { output.write(bytes.data(), bytes.size()); });
    output.commit();
    for (const std::string method : {"arpca", "rpca", "pssv", "rpom", "rpcag", "pcps", "lrr"}) {
      if (method_.empty() || method_ == method) compare(fmt::format("{}x{}", data.rows(), data.cols()), file, method);
    }
  }

  void compare(const std::string& label, const fs::path& file, const std::string& method) const {
    const auto beside = [&](std::string_view ending) {
      return fs::path{file}.replace_extension(fmt::format("{}.{}", method, ending));
    };
    // Both sides get the best of up to five runs, as many as begin within a second.
    const auto best_run = [&](const std::vector<std::string>& command, const fs::path& log, std::string_view key) {
      const fs::path trial = beside("trial");
      double spent = 0;
      for (int i = 0; i < 5 && spent < 1; ++i) {
        run_logged(command, trial);
        const Run run = read_log(trial, key);
        spent += run.whole;
        if (i == 0 || run.solver < read_log(log, key).solver) fs::rename(trial, log);
      }
      return read_log(log, key);
    };
    std::vector<std::string> words{RPCA_COMMAND, "decompose",        file,          "--method=" + method,
                                   "--low-rank", beside("ours.npy"), "--summary=-", "--overwrite"};
    // The script keeps this weight for wide matrices too.
    if (method == "rpom") words.emplace_back("--gamma=2");
    const Run ours = best_run(words, beside("ours.log"), "\"seconds\": ");
    std::vector<std::string> row{label, method, fmt::format("{:.3g}", ours.solver), fmt::format("{:.3g}", ours.whole),
                                 fmt::format("{:.0f}", ours.megabytes)};

    const fs::path log = beside("numpy.log");
    const bool scripted = method == "arpca" || method == "rpca" || method == "pssv" || method == "rpom";
    if (reuse_ ? exists(log) : scripted) {
      const std::string_view key = "iterations, ";
      const Run theirs = reuse_ ? read_log(log, key) : best_run({script_, method, file, beside("numpy.npy")}, log, key);
      const Matrix a = cli::NpyFile{beside("ours.npy")}.read(1);
      const Matrix b = cli::NpyFile{beside("numpy.npy")}.read(1);
      row.insert(row.end(),
                 {fmt::format("{:.3g}", theirs.solver), fmt::format("{:.3g}", theirs.whole),
                  fmt::format("{:.0f}", theirs.megabytes), fmt::format("{:.1f}", theirs.solver / ours.solver),
                  fmt::format("{:.1f}", theirs.whole / ours.whole),
                  fmt::format("{:.4f}",
                              cv::norm(as_mat(a), as_mat(b), cv::NORM_L1) / static_cast<double>(a.values().size()))});
    }
    row.resize(11);
    print_row(row);
  }

  std::string data_;
  std::string script_;
  std::string out_ = "build/paper/speed";
  std::string case_;
  std::string method_;
  bool reuse_ = false;
};

}  // namespace

std::unique_ptr<cli::Command> speed_command() { return std::make_unique<Speed>(); }

}  // namespace rpca::paper
