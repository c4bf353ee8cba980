// oribi-probe: the child process of `doctor`, for programs that are not `oribi` itself.
#include "oribi/detail/diagnostics.hpp"

#include "command_line/start.hpp"

int main(int argc, char** argv) {
  const std::vector<std::string> words = oribi::cli::start_program(argc, argv);
  oribi::detail::run_probe({words.begin() + 1, words.end()});
}
