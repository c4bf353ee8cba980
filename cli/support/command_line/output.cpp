#include "command_line/output.hpp"

#include <cmath>
#include <iostream>
#include <new>

#include "command_line/arguments.hpp"
#include "oribi/detail/shell.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::cli {
namespace {

std::string with_controls_escaped(std::string_view raw, bool keeps_line_ends) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string shown;
  for (std::size_t i = 0; i < raw.size(); ++i) {
    auto code = static_cast<unsigned char>(raw[i]);
    // U+0080 to U+009F are controls too.
    const bool is_c1 = code == 0xC2 && i + 1 < raw.size() && (raw[i + 1] & 0xE0) == 0x80;
    if (is_c1) code = static_cast<unsigned char>(raw[++i]);
    if (is_c1 || code == 0x7F || (code < ' ' && !(keeps_line_ends && code == '\n'))) {
      shown += detail::text("\\x", digits[code / 16], digits[code % 16]);
    } else {
      shown += raw[i];
    }
  }
  return shown;
}

}  // namespace

int exit_status_of(const std::string& program, const std::function<void()>& action) {
  // In one piece, so that the lines of several ranks do not mingle.
  const auto complain = [&](const std::string& cause) { std::cerr << detail::text(program, ": ", cause, '\n'); };
  try {
    action();
    if (!std::cout.flush()) detail::fail("cannot write to standard output");
    return 0;
  } catch (const UsageError& error) {
    complain(printable_lines(error.what()) + "\nRun it with --help for its usage.");
    return 2;
  } catch (const std::bad_alloc&) {
    complain("out of memory; try a smaller --batch-size, or less data");
  } catch (const std::exception& error) {
    complain(printable_lines(error.what()));
  }
  return 1;
}

std::string printable(std::string_view name) { return with_controls_escaped(name, false); }

std::string printable_lines(std::string_view lines) { return with_controls_escaped(lines, true); }

Config json_number(double value) { return std::isfinite(value) ? Config(value) : Config(); }

void print_json(std::vector<Config::Member> fields) {
  std::cout << Config::object(std::move(fields)).to_json() + "\n" << std::flush;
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
  return detail::text("\nStopped, and saved ", printable(saved), ". To go on:\n  ", detail::shell_command(next_command),
                      '\n');
}

}  // namespace oribi::cli
