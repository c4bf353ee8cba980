#include "support/allocations.h"

#include <atomic>
#include <cstdlib>
#include <new>

namespace {
std::atomic<long> allocations_everywhere = 0;
thread_local long allocations = 0;
thread_local long failing_from = -1;
}  // namespace

long allocations_so_far() { return allocations; }
long allocations_of_all_threads() { return allocations_everywhere; }
void fail_allocations_after(long count) { failing_from = count < 0 ? -1 : allocations + count; }

void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  if (failing_from >= 0 && allocations >= failing_from) return nullptr;
  ++allocations;
  ++allocations_everywhere;
  return std::malloc(bytes == 0 ? 1 : bytes);
}
void* operator new(std::size_t bytes) {
  void* memory = operator new(bytes, std::nothrow);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
