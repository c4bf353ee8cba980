#include "plain.hpp"

#include <iostream>

#include "command_line/compute_flags.hpp"
#include "command_line/output.hpp"
#include "command_line/start.hpp"
#include "flags.hpp"

namespace example {

int run_plain(int argc, char** argv, const std::function<void()>& body) {
  return run_plain(argc, argv, {}, [&](const std::vector<std::string>& /*none*/) { body(); });
}

int run_plain(int argc, char** argv, const std::vector<std::string>& operands,
              const std::function<void(const std::vector<std::string>&)>& body) {
  const std::vector<std::string> words = cli::start_program(argc, argv);
  const std::string name = program_name(words.front());
  return cli::exit_status_of(name, [&] {
    cli::ComputeFlags compute;
    std::string usage = name;
    for (const std::string& operand : operands) usage += ' ' + operand;
    const cli::Syntax syntax{
        .usage = usage + " [flags]", .flags = compute.flags(), .takes_operands = !operands.empty()};
    const cli::Arguments arguments({words.front()}, {words.begin() + 1, words.end()}, syntax);
    if (arguments.has("--help")) {
      std::cout << syntax.help_text();
      return;
    }
    const std::size_t given = arguments.operands().size();
    if (given > operands.size() || (given < operands.size() && !operands[given].starts_with('['))) {
      throw cli::UsageError("the usage is " + syntax.usage);
    }
    compute.apply();
    body(arguments.operands());
  });
}

}  // namespace example
