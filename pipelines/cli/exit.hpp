#pragma once

#include <thread>

namespace rpca::cli {

/// Gives up on a thread that is stuck.
void leave_behind(std::thread thread);

/// Ends the process at once if a thread was left behind. It may be inside a library, such as OpenSSL, whose handlers at
/// exit would wait for it or free what it uses.
void exit_if_thread_is_left(int status);

}  // namespace rpca::cli
