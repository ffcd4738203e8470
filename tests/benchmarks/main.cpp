#include <exception>

#include "cli/console.hpp"
#include "commands.hpp"
#include "live/commands.hpp"

int main(int argc, char** argv) {
  try {
    rpca::cli::Commands commands;
    commands.push_back(rpca::bench::accuracy_command());
    commands.push_back(rpca::bench::speed_command());
    commands.push_back(rpca::bench::median_command());
    commands.push_back(rpca::bench::tracking_command());
    commands.push_back(rpca::bench::latency_command());
    commands.push_back(rpca::bench::streams_command());
    commands.push_back(rpca::bench::soak_command());
    rpca::cli::dispatch(commands, argc, argv);
    return 0;
  } catch (const std::exception& error) {
    rpca::cli::say(error.what());
    return 1;
  }
}
