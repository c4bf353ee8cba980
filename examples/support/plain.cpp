#include "plain.hpp"

#include <iostream>

#include "command_line/compute_flags.hpp"
#include "command_line/output.hpp"
#include "flags.hpp"

namespace example {

int run_plain(int argc, char** argv, const std::function<void()>& body) {
  std::vector<std::string> words(argv, argv + argc);
  if (words.empty()) words.emplace_back("example");
  const std::string name = program_name(words.front());
  return cli::exit_status_of(name, [&] {
    cli::ComputeFlags compute;
    const cli::Syntax syntax{.usage = name + " [flags]", .flags = compute.flags()};
    if (cli::Arguments({words.front()}, {words.begin() + 1, words.end()}, syntax).has("--help")) {
      std::cout << syntax.help_text();
      return;
    }
    compute.apply();
    body();
  });
}

}  // namespace example
