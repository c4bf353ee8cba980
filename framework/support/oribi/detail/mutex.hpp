// Locks that a forked child can take, whatever its parent's other threads were doing.
#pragma once

#include <atomic>
#include <mutex>
#include <utility>

#include "oribi/export.h"

namespace oribi::detail {

/// `fork` waits until it is free. So its holder must not call a user's code, or wait for anything but another of these.
class ORIBI_API Mutex {
 public:
  void lock();
  void unlock();

 private:
  std::mutex mutex_;
};

/// For all other holders. `fork` does not wait for it, and the child finds it free.
class ORIBI_API LongMutex {
 public:
  void lock();
  void unlock() { mutex_.unlock(); }
  /// For the holder: whether a fork has cut an earlier holder's work short since this was last asked.
  bool was_abandoned() { return std::exchange(was_abandoned_, false); }

 private:
  std::mutex mutex_;
  std::atomic<int> forks_{0};  ///< Of the process that used it last.
  bool was_abandoned_ = false;
};

}  // namespace oribi::detail
