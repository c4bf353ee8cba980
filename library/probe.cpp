// oribi-probe: the child process of `doctor`, for programs that are not `oribi` itself.
#include "oribi/detail/diagnostics.hpp"

#include <algorithm>

int main(int argc, char** argv) { oribi::detail::run_probe({argv + std::min(argc, 1), argv + argc}); }
