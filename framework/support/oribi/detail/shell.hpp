#pragma once

#include <string>
#include <vector>

namespace oribi::detail {

/// A line that a POSIX shell, or on Windows PowerShell, splits into exactly these words, expanding nothing.
std::string shell_command(const std::vector<std::string>& words);

}  // namespace oribi::detail
