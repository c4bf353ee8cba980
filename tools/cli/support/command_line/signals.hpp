// Ctrl-C and SIGTERM. On Windows, Ctrl-Break and closing the window count as the latter.
#pragma once

namespace oribi::cli {

/// From now on, either signal ends the program at once and with status 0, since there is nothing to save yet.
void handle_stop_signals();
/// From now on, the first one only sets `stop_was_signalled`. A later one still ends the program at once.
void defer_stop_signals();
bool stop_was_signalled();

}  // namespace oribi::cli
