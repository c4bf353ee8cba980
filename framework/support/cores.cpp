#include <algorithm>
#include <atomic>

#include "oribi/detail/system.hpp"

namespace oribi::detail {
namespace {

std::atomic<int> counted_cores{0};

}  // namespace

int usable_cores() {
  if (counted_cores == 0) share_cores(1);
  return counted_cores;
}

void share_cores(int sharers) { counted_cores = std::max(1, allowed_cores() / sharers); }

}  // namespace oribi::detail
