#include "cli/command.hpp"
#include "decompose/decompose_command.hpp"
#include "plate/plate_command.hpp"
#include "split/split_command.hpp"
#include "watch/watch_command.hpp"

int main(int argc, char** argv) {
  namespace cli = rpca::cli;
  cli::Commands commands;
  commands.push_back(cli::make_split_command());
  commands.push_back(cli::make_plate_command());
  commands.push_back(cli::make_watch_command());
  commands.push_back(cli::make_decompose_command());
  return cli::run_program(commands, argc, argv);
}
