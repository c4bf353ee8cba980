#include "oribi/detail/unicode.hpp"

#include <iconv.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>

#include "oribi/backend/shared_library.hpp"
#include "oribi/detail/lasting.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::detail {
namespace {

constexpr std::string_view unistring_advice = "libunistring, which is not installed (apt install libunistring-dev)";

/// From uninorm.h and unicase.h, which are the same in all these versions.
struct Unistring {
  const void* nfc = nullptr;
  char* (*normalize)(const void* form, const char* text, std::size_t size, char* buffer, std::size_t* length) = nullptr;
  const void* nfkc = nullptr;
  char* (*fold)(const char* text, std::size_t size, const char* language, const void* form, char* buffer,
                std::size_t* length) = nullptr;
  bool is_loaded = false;

  Unistring() {
    try {
      const backend::SharedLibrary library({"libunistring.so.5", "libunistring.so.2", "libunistring.so"});
      library.bind("uninorm_nfc", nfc);
      library.bind("u8_normalize", normalize);
      library.bind("uninorm_nfkc", nfkc);
      library.bind("u8_casefold", fold);
      is_loaded = true;
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): each use says what it lacks.
    }
  }
};

const Unistring& unistring() {
  return lasting([] { return Unistring(); });
}

std::string taken_from_unistring(char* result, std::size_t length) {
  const std::unique_ptr<char, void (*)(void*)> owner(result, std::free);
  if (result == nullptr) throw std::bad_alloc();
  return {result, length};
}

bool can_compare_names() {
  static std::atomic_flag has_told;
  if (!unistring().is_loaded && !has_told.test_and_set()) {
    notice(text("names are compared as they are spelt: their accents and case need ", unistring_advice));
  }
  return unistring().is_loaded;
}

std::string folded(std::string_view text, const void* form) {
  std::size_t length = 0;
  char* const result = unistring().fold(text.data(), text.size(), nullptr, form, nullptr, &length);
  return taken_from_unistring(result, length);
}

}  // namespace

std::string nfc(std::string_view text) {
  if (!can_compare_names()) return std::string(text);
  const Unistring& library = unistring();
  std::size_t length = 0;
  char* const result = library.normalize(library.nfc, text.data(), text.size(), nullptr, &length);
  return taken_from_unistring(result, length);
}

std::string nfc_folded(std::string_view text) {
  return can_compare_names() ? folded(text, unistring().nfc) : std::string(text);
}

std::string nfkc_folded(std::string_view text) {
  if (!unistring().is_loaded) fail("finding the words of a text that is not ASCII needs ", unistring_advice);
  return folded(text, unistring().nfkc);
}

std::optional<ConvertedText> to_utf8(std::string_view bytes, const std::string& encoding) {
  iconv_t opened = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(opened) == -1) return std::nullopt;
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
  ConvertedText converted;
  const auto convert = [&](char** from, std::size_t* left) {
    std::array<char, 4096> buffer{};
    char* to = buffer.data();
    std::size_t room = buffer.size();
    if (iconv(opened, from, left, &to, &room) == static_cast<std::size_t>(-1) && errno != E2BIG)
      converted.is_whole = false;
    converted.utf8.append(buffer.data(), to);
  };
  char* from = const_cast<char*>(bytes.data());  // It only reads.
  for (std::size_t left = bytes.size(); left > 0 && converted.is_whole;) convert(&from, &left);
  convert(nullptr, nullptr);  // Some encodings hold a letter back, in case an accent follows.
  return converted;
}

}  // namespace oribi::detail
