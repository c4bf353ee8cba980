#pragma once

#include <atomic>
#include <memory>
#include <type_traits>

namespace oribi::backend {

/// What the lambda `make` gave at its first call, in place of a static variable. It is never destroyed, since threads
/// may outlive `main`. It takes no lock that a fork could inherit, so racing threads may each call `make`.
template <class Make>
auto& lasting(Make make) {
  static_assert(std::is_class_v<Make>, "the lambda's type is what tells one value from another");
  using T = decltype(make());
  static constinit std::atomic<T*> kept{nullptr};
  T* first = kept.load(std::memory_order_acquire);
  if (first != nullptr) return *first;
  std::unique_ptr<T> own(new T(make()));  // NOLINT(modernize-make-unique): T may be immovable.
  return kept.compare_exchange_strong(first, own.get()) ? *own.release() : *first;
}

}  // namespace oribi::backend
