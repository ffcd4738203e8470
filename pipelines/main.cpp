#include "cli/command.hpp"

int main(int argc, char** argv) {
  namespace cli = rpca::cli;
  cli::Commands commands;
  return cli::run_program(commands, argc, argv);
}
