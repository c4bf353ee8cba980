#include "oribi/detail/unicode.hpp"

#include <atomic>
#include <cstdlib>
#include <memory>
#include <new>

#include "oribi/backend/shared_library.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::detail {
namespace {

constexpr std::string_view unistring_advice = "libunistring, which is not installed (apt install libunistring-dev)";

/// From uninorm.h, which is the same in all these versions.
struct Unistring {
  const void* nfc = nullptr;
  char* (*normalize)(const void* form, const char* text, std::size_t size, char* buffer, std::size_t* length) = nullptr;
  bool is_loaded = false;

  Unistring() {
    try {
      const backend::SharedLibrary library({"libunistring.so.5", "libunistring.so.2", "libunistring.so"});
      library.bind("uninorm_nfc", nfc);
      library.bind("u8_normalize", normalize);
      is_loaded = true;
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): each use says what it lacks.
    }
  }
};

const Unistring& unistring() {
  static const Unistring library;
  return library;
}

std::string taken_from_unistring(char* result, std::size_t length) {
  const std::unique_ptr<char, void (*)(void*)> owner(result, std::free);
  if (result == nullptr) throw std::bad_alloc();
  return {result, length};
}

}  // namespace

std::string nfc(std::string_view text) {
  const Unistring& library = unistring();
  if (!library.is_loaded) {
    static std::atomic_flag has_told;
    if (!has_told.test_and_set()) {
      notice(detail::text("names are compared as they are spelt: composing their accents needs ", unistring_advice));
    }
    return std::string(text);
  }
  std::size_t length = 0;
  char* const result = library.normalize(library.nfc, text.data(), text.size(), nullptr, &length);
  return taken_from_unistring(result, length);
}

}  // namespace oribi::detail
