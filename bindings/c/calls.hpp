// What every function of the C API does: checks its arguments, and turns exceptions into a status.
#pragma once

#include <cstddef>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "oribi/detail/mutex.hpp"
#include "oribi/error.hpp"
#include "oribi/oribi.h"

namespace oribi::c_api {

/// Gives ORIBI_INVALID_ARGUMENT.
class ArgumentError : public Error {
 public:
  using Error::Error;
};

/// Called in a catch block: makes the exception in flight this thread's last error. Only the unwinding of a thread that
/// was ended in a callback, as Python's are at exit, goes on.
oribi_status record_failure(const char* function);

template <class Action>
oribi_status guarded(const char* function, const Action& action) {
  try {
    action();
    return ORIBI_OK;
  } catch (...) {
    return record_failure(function);
  }
}

// `name` is the argument's.
void check_not_null(const void* pointer, const char* name);
void check_index(std::size_t index, std::size_t count, const char* name = "index");
/// An empty list may be null.
void check_list(const void* items, std::size_t count, const char* name);

inline std::string required_text(const char* text, const char* name) {
  check_not_null(text, name);
  return text;
}

std::vector<std::string> required_texts(const char* const* texts, std::size_t count, const char* name);

inline std::string optional_text(const char* text) { return text == nullptr ? "" : text; }

/// Keeps the texts that were given to C, each once.
class TextStore {
 public:
  const char* keep(std::string text) const {
    const std::lock_guard lock(mutex_);
    return texts_.insert(std::move(text)).first->c_str();
  }

 private:
  mutable detail::Mutex mutex_;
  mutable std::set<std::string> texts_;
};

}  // namespace oribi::c_api
