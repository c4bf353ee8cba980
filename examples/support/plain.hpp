#pragma once

#include <functional>

namespace example {

/// For an example that trains nothing: takes the flags that choose a device, calls `body`, and gives the exit status.
int run_plain(int argc, char** argv, const std::function<void()>& body);

}  // namespace example
