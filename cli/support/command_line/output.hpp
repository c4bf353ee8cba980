// What programs print, and how they end.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "oribi/config.hpp"
#include "oribi/device.hpp"
#include "oribi/history.hpp"

namespace oribi::cli {

/// Calls `action` and gives the exit status: 0, or after printing the cause, 2 for a UsageError and else 1.
int exit_status_of(const std::string& program, const std::function<void()>& action);

/// With control characters as \xNN, so that a name cannot add a line or a column, or steer a terminal.
std::string printable(std::string_view name);
/// The same, but it keeps line ends.
std::string printable_lines(std::string_view lines);

/// null if it is not finite.
Config json_number(double value);
/// One line on standard output.
void print_json(std::vector<Config::Member> fields);
/// What --json tells of an epoch.
std::vector<Config::Member> epoch_fields(const EpochReport& report, const Device& device);

/// How training ended. `saved` may be empty; `next_command` goes on from it.
std::string ending_text(bool interrupted, const std::string& saved, const std::vector<std::string>& next_command);

}  // namespace oribi::cli
