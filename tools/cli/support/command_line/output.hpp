// What programs print, and how they end.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "oribi/config.hpp"
#include "oribi/detail/printable.hpp"
#include "oribi/device.hpp"
#include "oribi/history.hpp"

namespace oribi::cli {

/// Calls `action` and gives the exit status: 0, or after printing the cause, 2 for a UsageError and else 1.
int exit_status_of(const std::string& program, const std::function<void()>& action);

using detail::printable;
using detail::printable_lines;

/// null if it is not finite.
Config json_number(double value);
/// One line on standard output.
void print_json(std::vector<Config::Member> fields);
/// What --json tells of an epoch.
std::vector<Config::Member> epoch_fields(const EpochReport& report, const Device& device);

/// How training ended. `saved` may be empty; `next_command` goes on from it.
std::string ending_text(bool interrupted, const std::string& saved, const std::vector<std::string>& next_command);

}  // namespace oribi::cli
