#include <sysexits.h>

#include <cerrno>
#include <cstdio>
#include <exception>
#include <new>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/output_file.hpp"
#include "cli/signals.hpp"
#include "io/read/errors.hpp"

namespace rpca::cli {

std::string program_name() { return program_invocation_short_name; }

int run_program(const Commands& commands, int argc, const char* const* argv) {
  try {
    catch_signals();
    dispatch(commands, argc, argv);
    if (std::fflush(stdout) != 0) fail_to_write("-");
    return 0;
  } catch (const UsageError& error) {
    say(error.what());
    return 2;
  } catch (const Interrupted& error) {
    say(error.what());
    return 128 + stop_signal();
  } catch (const io::Stopped& error) {
    say(error.what());
    return 128 + stop_signal();
  } catch (const io::TooFarAhead& error) {
    say(error.what());
    return 2;
  } catch (const io::LoginRefused& error) {
    say(error.what());
    return EX_NOPERM;
  } catch (const std::bad_alloc&) {
    say("out of memory");
  } catch (const std::exception& error) {
    say(error.what());
  }
  return 1;
}

}  // namespace rpca::cli
