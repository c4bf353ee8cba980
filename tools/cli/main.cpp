// The oribi program. docs/cli.md describes it.
#include <algorithm>
#include <array>
#include <iostream>
#include <string_view>

#include "command_line/output.hpp"
#include "command_line/start.hpp"
#include "commands/commands.hpp"
#include "oribi/detail/diagnostics.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/detail/utf8.hpp"
#include "oribi/settings.hpp"

namespace oribi::cli {
namespace {

struct Command {
  std::string_view name;
  std::string_view help;
  void (*run)(const Invocation&);
};

constexpr std::array commands{
    Command{"summary", "list a model's layers, inputs, outputs and training settings", run_summary},
    Command{"predict", "run a model on a .npy batch, pictures, texts or a table", run_predict},
    Command{"train", "train a model, or make a classifier from a folder or a table", run_train},
    Command{"evaluate", "measure a model on labelled data, with figures for each class", run_evaluate},
    Command{"convert", "write a model in another format", run_convert},
    Command{"config", "show each setting, and where its value came from", run_config},
    Command{"devices", "list the CPU and the CUDA and OpenCL devices", run_devices},
    Command{"doctor", "check drivers, libraries and devices, and explain what is wrong", run_doctor},
    Command{"bench", "time a model's prediction or training steps", run_bench}};

std::string overview() {
  std::string help = "Usage: oribi COMMAND [arguments]\n       oribi --version\n\n";
  for (const Command& command : commands) {
    help += detail::text("  ", command.name, std::string(10 - command.name.size(), ' '), command.help, '\n');
  }
  return help + "\n'oribi COMMAND --help' gives a command's arguments.\n";
}

void run_without_command(const std::vector<std::string>& words) {
  std::vector<std::string> names = detail::mapped<std::string>(commands, &Command::name);
  const std::string choices = "the commands are " + detail::join(names);
  if (words.empty()) throw UsageError("a command is missing; " + choices);
  const std::string& first = words.front();
  if (first == "--help" || first == "-h") {
    std::cout << overview();
  } else if (first == "--version") {
    if (words.size() > 1) throw UsageError("unexpected argument '" + words[1] + "'");
    std::cout << "oribi " << version() << '\n';
  } else {
    names.insert(names.end(), {"--version", "--help"});
    const std::string nearest = suggestion(first, names);
    throw UsageError(detail::text("unknown command '", first, "'", nearest.empty() ? "; " + choices : nearest));
  }
}

int run_program(const std::string& program, std::vector<std::string> words) {
  if (!words.empty() && words.front() == probe_word) detail::run_probe({words.begin() + 1, words.end()});
  if (!words.empty() && words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  const std::string name = words.empty() ? "" : words.front();
  const auto* const command = std::ranges::find(commands, name, &Command::name);
  if (command == commands.end()) return exit_status_of("oribi", [&] { run_without_command(words); });
  return exit_status_of("oribi " + name, [&] { command->run({{program, name}, {words.begin() + 1, words.end()}}); });
}

}  // namespace

std::optional<Arguments> Invocation::read(const Syntax& syntax) const {
  Arguments arguments(program, words, syntax);
  if (!arguments.has("--help")) return arguments;
  std::cout << syntax.help_text();
  return std::nullopt;
}

void check_operands(const Arguments& arguments, const std::vector<std::string>& names) {
  const std::vector<std::string>& given = arguments.operands();
  if (given.size() < names.size()) throw UsageError(names[given.size()] + " is missing");
  if (given.size() > names.size() && !names.back().ends_with("...")) {
    throw UsageError("unexpected argument '" + given[names.size()] + "'");
  }
}

void print_table(const std::vector<std::vector<std::string>>& rows) {
  const auto columns = [](const std::string& cell) {
    return cell.size() - std::ranges::count_if(cell, detail::is_utf8_continuation);
  };
  std::vector<std::size_t> widths(rows.front().size() - 1);
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], columns(row[i]) + 2);
  }
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < widths.size(); ++i)
      std::cout << row[i] << std::string(widths[i] - columns(row[i]), ' ');
    std::cout << row.back() << '\n';
  }
}

}  // namespace oribi::cli

int main(int argc, char** argv) {
  const std::vector<std::string> words = oribi::cli::start_program(argc, argv);
  return oribi::cli::run_program(words.front(), {words.begin() + 1, words.end()});
}
