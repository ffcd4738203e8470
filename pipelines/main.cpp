#include <malloc.h>

#include "cli/exit.hpp"
#include "commands/commands.hpp"

int main(int argc, char** argv) {
  // Frames are made on one thread and freed on another. Left to itself, glibc hands each back to the kernel.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);

  namespace cli = rpca::cli;
  cli::Commands commands;
  commands.push_back(cli::make_split_command());
  commands.push_back(cli::make_plate_command());
  commands.push_back(cli::make_watch_command());
  commands.push_back(cli::make_decompose_command());
  const int status = cli::run_program(commands, argc, argv);
  cli::exit_if_thread_is_left(status);
  return status;
}
