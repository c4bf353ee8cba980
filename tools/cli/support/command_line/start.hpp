#pragma once

#include <string>
#include <vector>

namespace oribi::cli {

/// The first call in `main`. Gives the program's name and its arguments in UTF-8, and makes std::cout and std::cerr
/// take UTF-8 on Windows too.
std::vector<std::string> start_program(int argc, char** argv);

}  // namespace oribi::cli
