#include "command_line/compute_flags.hpp"
#include "command_line/output.hpp"
#include "commands/commands.hpp"
#include "oribi/detail/settings_text.hpp"

namespace oribi::cli {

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
  std::vector<std::vector<std::string>> rows{{"setting", "value", "from"}};
  std::vector<Config::Member> fields;
  for (detail::SettingInfo& row : detail::describe_settings()) {
    if (row.origin == "code") row.origin = "command line";
    rows.push_back({row.name, row.value, printable(row.origin)});
    fields.emplace_back(row.name, Config::object({{"value", row.value}, {"from", row.origin}}));
  }
  if (json) {
    print_json(fields);
  } else {
    print_table(rows);
  }
}

}  // namespace oribi::cli
