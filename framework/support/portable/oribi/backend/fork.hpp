// A forked child has only the thread that forked, and all that the others left half done.
#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#ifndef _WIN32
#include <pthread.h>
#endif

namespace oribi::backend {

/// `fork` waits while another thread holds this, as any number may. A holder must wait for none but other holders.
class ForkGate {
 public:
  static void lock() {
    if (depth_++ > 0) return;
    const std::lock_guard turn(turnstile_);
    ++holders_;
  }
  static void unlock() {
    if (--depth_ == 0) --holders_;
  }

  /// How many forks lie between the program's start and this process.
  static int forks() { return forks_; }

 private:
  static void close() {
    turnstile_.lock();
    while (holders_ > (depth_ > 0 ? 1 : 0)) std::this_thread::yield();
  }
  static void open() { turnstile_.unlock(); }
  static void open_in_child() {
    ++forks_;
    open();
  }

  static inline std::mutex turnstile_;
  static inline std::atomic<int> holders_{0}, forks_{0};
  static inline thread_local int depth_ = 0;
#ifndef _WIN32
  static inline const int registered_ = pthread_atfork(close, open, open_in_child);
#endif
};

}  // namespace oribi::backend
