#pragma once

#include <string>

#include "commands/common/outbox.hpp"
#include "commands/watch/alerts/alert.hpp"

namespace rpca::cli {

/// The thread behind --on-event: runs `command` in a shell for each alert, one at a time and in order. The event is on
/// standard input and in variables, so nothing of it is ever read as a command.
void run_hooks(const std::string& command, const std::string& camera, Outbox<Alert>::Queue& alerts);

}  // namespace rpca::cli
