#include "command_line/output.hpp"

#include <cmath>
#include <iostream>
#include <new>

#include "command_line/arguments.hpp"
#include "oribi/detail/shell.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::cli {

int exit_status_of(const std::string& program, const std::function<void()>& action) {
  // In one piece, so that the lines of several ranks do not mingle.
  const auto complain = [&](const std::string& cause) {
    std::cerr << printable_lines(detail::text(program, ": ", cause, '\n'));
  };
  try {
    action();
    if (!std::cout.flush()) detail::fail("cannot write to standard output");
    return 0;
  } catch (const UsageError& error) {
    complain(detail::text(error.what(), "\nRun it with --help for its usage."));
    return 2;
  } catch (const std::bad_alloc&) {
    complain("out of memory; try a smaller --batch-size, or less data");
  } catch (const std::exception& error) {
    complain(error.what());
  }
  return 1;
}

Config json_number(double value) { return std::isfinite(value) ? Config(value) : Config(); }

void print_json(std::vector<Config::Member> fields) {
  std::cout << detail::printable_json(Config::object(std::move(fields)).to_json()) + "\n" << std::flush;
}

std::vector<Config::Member> epoch_fields(const EpochReport& report, const Device& device) {
  std::vector<Config::Member> fields{
      {"epoch", report.epoch + 1},
      {"seconds", report.seconds},
      {"step_us", json_number(report.seconds * 1e6 / static_cast<double>(report.steps))}};
  for (const auto& [name, value] : report.logs) fields.emplace_back(name, json_number(value));
  fields.insert(fields.end(),
                {{"device", device.name()},
                 {"ranks", report.ranks},
                 {"samples_per_second", json_number(static_cast<double>(report.samples) / report.seconds)},
                 {"data_wait", json_number(report.data_wait_seconds / report.seconds)},
                 {"bytes_in_use", device.memory().bytes_in_use},
                 {"peak_bytes", device.memory().peak_bytes}});
  if (report.gpu_utilization) fields.emplace_back("gpu_utilization", *report.gpu_utilization);
  if (report.gpu_memory_bytes) fields.emplace_back("gpu_memory_bytes", *report.gpu_memory_bytes);
  return fields;
}

std::string ending_text(bool interrupted, const std::string& saved, const std::vector<std::string>& next_command) {
  if (!interrupted) return saved.empty() ? "" : detail::text("Saved ", printable(saved), '\n');
  if (saved.empty()) return "\nStopped. Nothing was saved; with --save FILE, a stopped run can be resumed.\n";
  return detail::text("\nStopped, and saved ", printable(saved), ". To go on:\n  ",
                      printable_lines(detail::shell_command(next_command)), '\n');
}

}  // namespace oribi::cli
