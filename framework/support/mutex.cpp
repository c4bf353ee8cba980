#include "oribi/detail/mutex.hpp"

#include <memory>

#include "oribi/backend/fork.hpp"
#include "oribi/detail/lasting.hpp"

namespace oribi::detail {

void Mutex::lock() {
  backend::ForkGate::lock();
  mutex_.lock();
}

void Mutex::unlock() {
  mutex_.unlock();
  backend::ForkGate::unlock();
}

void LongMutex::lock() {
  if (const int forks = backend::ForkGate::forks(); forks_ != forks) {
    const std::lock_guard one_at_a_time(lasting([] { return Mutex(); }));
    if (forks_ != forks) {
      if (mutex_.try_lock()) {
        mutex_.unlock();
      } else {
        std::construct_at(&mutex_);
        was_abandoned_ = true;
      }
      forks_ = forks;
    }
  }
  mutex_.lock();
}

}  // namespace oribi::detail
