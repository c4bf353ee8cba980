#pragma once

#ifdef __MINGW32__
#include <cxxabi.h>

extern "C" void* __dso_handle;
#endif

namespace oribi::backend {

/// For `thread_local PerThread<T>`, where T has a destructor. MinGW frees a thread's variables before it runs their
/// destructors, so there the value lives on the heap.
template <class T>
class PerThread {
 public:
  T* operator->() { return &**this; }

#ifdef __MINGW32__
  T& operator*() {
    if (value_ == nullptr) {
      value_ = new T();
      abi::__cxa_thread_atexit([](void* value) { delete static_cast<T*>(value); }, value_, &__dso_handle);
    }
    return *value_;
  }

 private:
  T* value_ = nullptr;
#else
  T& operator*() { return value_; }

 private:
  T value_{};
#endif
};

}  // namespace oribi::backend
