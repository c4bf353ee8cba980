#include "oribi/doctor.hpp"

#include <iostream>

#include "command_line/output.hpp"
#include "commands/commands.hpp"
#include "oribi/detail/diagnostics.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::cli {

void run_doctor(const Invocation& invocation) {
  DoctorOptions options;
  std::optional<double> timeout;
  bool as_json = false;
  const Syntax syntax{
      "oribi doctor [flags]",
      "Checks the drivers, libraries and devices, and gives the cause and the fix of each fault.\n"
      "The exit status is 0 if the CPU works, and so does all that is required.",
      {list_flag("--require", "WHAT", "cuda, cudnn, opencl or a device's name; may be repeated", options.require),
       switch_flag("--bench", "also time a large matrix product and exp on each device", options.bench),
       number_flag("--timeout", "seconds after which a probe counts as hung; 60 by default", timeout),
       switch_flag("--json", "print one JSON object", as_json)}};
  if (!invocation.read(syntax)) return;
  options.timeout = timeout.value_or(options.timeout);

  DoctorReport report;
  try {
    report = detail::doctor_through({detail::path_text(detail::executable_path()), probe_word}, options);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  std::cout << (as_json ? report.to_json() + "\n" : printable_lines(report.to_string())) << std::flush;
  if (!report.ok) detail::fail(report.summary);
}

}  // namespace oribi::cli
