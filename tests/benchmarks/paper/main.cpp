#include "cli/flags.hpp"
#include "experiment.hpp"

namespace rpca::paper {
namespace {

class Experiments : public cli::Command {
 public:
  cli::Usage usage() override {
    return {"experiments",
            "Redo the three experiments of the ARPCA paper with every method.",
            {cli::text_flag("data", "DATA", "The folder with clips/ and matrices/.", data_)},
            {cli::text_flag("out", "DIR", "Where the picture grids go.", out_),
             cli::text_flag("only", "NAME", "Run one of backgrounds, denoising and clustering.", only_)}};
  }

  void run() override {
    const auto wanted = [&](std::string_view name) { return only_.empty() || only_ == name; };
    if (!wanted("backgrounds") && !wanted("denoising") && !wanted("clustering")) {
      throw cli::UsageError("--only takes backgrounds, denoising or clustering");
    }
    if (wanted("backgrounds")) run_backgrounds(data_, out_);
    if (wanted("denoising")) run_denoising(data_);
    if (wanted("clustering")) run_clustering(data_);
  }

 private:
  std::string data_;
  std::string out_ = "build/paper";
  std::string only_;
};

}  // namespace
}  // namespace rpca::paper

int main(int argc, char** argv) {
  rpca::cli::Commands commands;
  commands.push_back(std::make_unique<rpca::paper::Experiments>());
  commands.push_back(rpca::paper::speed_command());
  return rpca::cli::run_program(commands, argc, argv);
}
