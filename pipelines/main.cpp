#include <exception>
#include <new>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/signals.hpp"

int main(int argc, char** argv) {
  namespace cli = rpca::cli;
  try {
    cli::catch_signals();
    cli::Commands commands;
    cli::dispatch(commands, argc, argv);
    return 0;
  } catch (const cli::UsageError& error) {
    cli::say(error.what());
    return 2;
  } catch (const cli::Interrupted& error) {
    cli::say(error.what());
    return 128 + cli::stop_signal();
  } catch (const std::bad_alloc&) {
    cli::say("out of memory");
  } catch (const std::exception& error) {
    cli::say(error.what());
  }
  return 1;
}
