#include "command_line/output.hpp"
#include "commands/commands.hpp"
#include "oribi/detail/diagnostics.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/device.hpp"

namespace oribi::cli {

void run_devices(const Invocation& invocation) {
  bool as_json = false;
  const Syntax syntax{"oribi devices [--json]",
                      "Lists the devices, by the names that --device takes. 'oribi doctor' tells why one is missing.",
                      {switch_flag("--json", "print one JSON object for each device", as_json)}};
  if (!invocation.read(syntax)) return;

  std::vector<std::vector<std::string>> rows{{"name", "memory", "capability", "hardware"}};
  for (const DeviceInfo& device : list_devices()) {
    if (as_json) print_json(detail::device_json(device).members());
    rows.push_back({device.name, detail::bytes_text(device.memory_bytes), printable(device.compute_capability),
                    printable(device.hardware)});
  }
  if (!as_json) print_table(rows);
}

}  // namespace oribi::cli
