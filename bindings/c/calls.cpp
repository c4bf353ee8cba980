#include "calls.hpp"

#include <new>
#ifdef __GLIBCXX__
#include <cxxabi.h>
#endif

#include "interrupts.hpp"
#include "oribi/datasets.hpp"
#include "oribi/detail/per_thread.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::c_api {
namespace {

thread_local detail::PerThread<std::string> last_message;
thread_local const char* last_error = "";

oribi_status record(oribi_status status, const char* function, const char* cause) noexcept {
  try {
    *last_message = detail::text(function, ": ", cause);
    last_error = last_message->c_str();
  } catch (const std::bad_alloc&) {
    last_error = "out of memory";
  }
  return status;
}

}  // namespace

oribi_status record_failure(const char* function) {
  try {
    throw;
#ifdef __GLIBCXX__
  } catch (const abi::__forced_unwind&) {
    throw;
#endif
  } catch (const ArgumentError& error) {
    return record(ORIBI_INVALID_ARGUMENT, function, error.what());
  } catch (const Interrupted& error) {
    return record(ORIBI_INTERRUPTED, function, error.what());
  } catch (const datasets::UnavailableError& error) {
    return record(ORIBI_UNAVAILABLE, function, error.what());
  } catch (const OutOfMemoryError& error) {
    return record(ORIBI_OUT_OF_MEMORY, function, error.what());
  } catch (const Error& error) {
    return record(ORIBI_ERROR, function, error.what());
  } catch (const std::bad_alloc&) {
    return record(ORIBI_OUT_OF_MEMORY, function, "out of memory");
  } catch (const std::exception& error) {
    return record(ORIBI_INTERNAL_ERROR, function, error.what());
  } catch (...) {
    return record(ORIBI_INTERNAL_ERROR, function, "an exception of unknown type");
  }
}

void check_not_null(const void* pointer, const char* name) {
  if (pointer == nullptr) throw ArgumentError(detail::text(name, " is null"));
}

void check_index(std::size_t index, std::size_t count, const char* name) {
  if (index >= count) throw ArgumentError(detail::text(name, " is ", index, ", but must be less than ", count));
}

void check_list(const void* items, std::size_t count, const char* name) {
  constexpr std::size_t most = std::size_t{1} << 24;  // Such as -1 from another language.
  if (count > most) throw ArgumentError(detail::text(name, " has a count of ", count, "; the limit is ", most));
  if (count > 0) check_not_null(items, name);
}

std::vector<std::string> required_texts(const char* const* texts, std::size_t count, const char* name) {
  check_list(texts, count, name);
  std::vector<std::string> copies(count);
  for (std::size_t i = 0; i < count; ++i) {
    if (texts[i] == nullptr) throw ArgumentError(detail::text("one of the ", name, " is null"));
    copies[i] = texts[i];
  }
  return copies;
}

}  // namespace oribi::c_api

const char* oribi_last_error() { return oribi::c_api::last_error; }
