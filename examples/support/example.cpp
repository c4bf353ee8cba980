#include "example.hpp"

#include <iostream>
#include <new>

#include "compare.hpp"
#include "flags.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"
#include "session.hpp"
#include "signals.hpp"

namespace example {
namespace {

void obey(const Flags& flags, const Training& train) {
  handle_stop_signals();
  configure_for(flags, flags.device, flags.compare ? "off" : flags.cudnn);
  if (flags.compare) {
    compare_paths(flags, train);
    return;
  }
  if (flags.cudnn == "on" && oribi::default_device().is_cpu()) oribi::detail::notice("--cudnn on needs a GPU");
  if (!flags.save.empty()) oribi::detail::check_can_save_model(flags.save);
  if (!flags.report.empty()) oribi::detail::check_can_write(oribi::detail::path_of(flags.report));
  FlagSession(flags).run(train);
}

}  // namespace

int run(int argc, char** argv, const Training& train) {
  std::string program = "example";
  try {
    const std::vector<std::string> words =
        argc > 0 ? std::vector<std::string>(argv, argv + argc) : std::vector{program};
    program = program_name(words.front());
    if (const Flags flags = parse_flags(words); flags.help) {
      std::cout << help_text(program);
    } else {
      obey(flags, train);
    }
    if (!std::cout.flush()) oribi::detail::fail("cannot write to standard output");
    return 0;
  } catch (const UsageError& error) {
    std::cerr << program << ": " << error.what() << "\nRun it with --help for its flags.\n";
    return 2;
  } catch (const std::bad_alloc&) {
    std::cerr << program << ": out of memory; try a smaller --batch-size or --limit\n";
  } catch (const std::exception& error) {
    std::cerr << program << ": " << error.what() << '\n';
  }
  return 1;
}

}  // namespace example
