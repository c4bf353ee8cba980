#include <algorithm>
#include <iostream>

#include "command_line/compute_flags.hpp"
#include "command_line/output.hpp"
#include "commands/commands.hpp"
#include "oribi/detail/settings_text.hpp"

namespace oribi::cli {
namespace {

void print_settings_table(std::vector<detail::SettingInfo> rows) {
  rows.insert(rows.begin(), {"setting", "value", "from"});
  std::size_t name_width = 0;
  std::size_t value_width = 0;
  for (const detail::SettingInfo& row : rows) {
    name_width = std::max(name_width, row.name.size() + 2);
    value_width = std::max(value_width, row.value.size() + 2);
  }
  for (detail::SettingInfo& row : rows) {
    row.name.resize(name_width, ' ');
    row.value.resize(value_width, ' ');
    std::cout << row.name << row.value << printable(row.origin) << '\n';
  }
}

}  // namespace

void run_config(const Invocation& invocation) {
  ComputeFlags compute;
  bool json = false;
  const std::optional<Arguments> arguments = invocation.read(
      {.usage = "oribi config [flags]",
       .about = "Shows each setting and where its value came from: a flag, else ORIBI_FLAGS (such as\n"
                "device=cuda,floatX=float32), else ~/.oribirc or the file that ORIBIRC names, else the default.",
       .flags = compute.flags() + std::vector{switch_flag("--json", "print one JSON object", json)}});
  if (!arguments) return;
  compute.apply();
  std::vector<detail::SettingInfo> rows = detail::describe_settings();
  std::vector<Config::Member> fields;
  for (detail::SettingInfo& row : rows) {
    if (row.origin == "code") row.origin = "command line";
    fields.emplace_back(row.name, Config::object({{"value", row.value}, {"from", row.origin}}));
  }
  if (json) {
    print_json(fields);
  } else {
    print_settings_table(rows);
  }
}

}  // namespace oribi::cli
