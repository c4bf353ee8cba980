#pragma once

#include <cstdint>
#include <functional>

namespace oribi::detail {

/// Runs task(0) ... task(count - 1) on the usable cores. Rethrows what the lowest failing task threw.
void run_tasks(std::int64_t count, const std::function<void(std::int64_t)>& task);

}  // namespace oribi::detail
