#include "support/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "oribi/detail/system.hpp"

namespace oribi::detail {

void run_tasks(std::int64_t count, const std::function<void(std::int64_t)>& task) {
  std::atomic<std::int64_t> next = 0;
  std::mutex mutex;
  std::int64_t failed = count;
  std::exception_ptr error;
  const auto work = [&] {
    for (std::int64_t index = next++; index < count; index = next++) {
      try {
        task(index);
      } catch (...) {
        next = count;  // Every lower task has started already.
        const std::scoped_lock lock(mutex);
        if (index < failed) error = std::current_exception();
        failed = std::min(failed, index);
      }
    }
  };
  std::vector<std::thread> threads;
  const std::int64_t wanted = std::min<std::int64_t>(count, usable_cores()) - 1;
  while (std::ssize(threads) < wanted) {
    try {
      threads.emplace_back(work);
    } catch (const std::system_error&) {
      break;  // Fewer threads do the same work.
    }
  }
  work();
  for (std::thread& thread : threads) thread.join();
  if (error) std::rethrow_exception(error);
}

}  // namespace oribi::detail
