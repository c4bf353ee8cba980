#include "command_line/start.hpp"

#ifdef _WIN32
#include "oribi/detail/win32.hpp"
// This one must follow windows.h.
#include <fcntl.h>
#include <io.h>
#include <shellapi.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <iostream>
#include <mutex>
#endif

namespace oribi::cli {

#ifdef _WIN32
namespace {

/// Writes UTF-16, which needs no change to the console's code page that would outlast the program.
class ConsoleBuffer : public std::streambuf {
 public:
  explicit ConsoleBuffer(HANDLE console) : console_(console) {}

 protected:
  std::streamsize xsputn(const char* bytes, std::streamsize count) override {
    const std::scoped_lock lock(mutex_);
    pending_.append(bytes, count);
    const std::size_t whole = whole_characters();
    const std::wstring utf16 = detail::win32::wide(std::string_view(pending_).substr(0, whole));
    pending_.erase(0, whole);
    DWORD written = 0;
    return utf16.empty() ||
                   WriteConsoleW(console_, utf16.data(), static_cast<DWORD>(utf16.size()), &written, nullptr) != 0
               ? count
               : 0;
  }

  int_type overflow(int_type code) override {
    const char byte = traits_type::to_char_type(code);
    return code == traits_type::eof() || xsputn(&byte, 1) == 1 ? traits_type::not_eof(code) : traits_type::eof();
  }

 private:
  /// The bytes before a character whose end is still to come.
  std::size_t whole_characters() const {
    for (std::size_t back = 1; back <= std::min<std::size_t>(pending_.size(), 3); ++back) {
      const std::size_t length = std::countl_one(static_cast<unsigned char>(pending_[pending_.size() - back]));
      if (length != 1) return length > back ? pending_.size() - back : pending_.size();
    }
    return pending_.size();
  }

  HANDLE console_;
  std::mutex mutex_;
  std::string pending_;
};

void prepare_stream(std::ostream& stream, std::FILE* file, DWORD which) {
  if (DWORD mode = 0; GetConsoleMode(GetStdHandle(which), &mode) != 0) {
    stream.rdbuf(new ConsoleBuffer(GetStdHandle(which)));  // Never freed, since the stream outlives `main`.
  } else if (_fileno(file) >= 0) {
    _setmode(_fileno(file), _O_BINARY);  // Files and pipes get the bytes that they get on Linux.
  }
}

}  // namespace

// `argv` is in the local code page, and has lost the characters that this lacks.
std::vector<std::string> start_program(int /*argc*/, char** /*argv*/) {
  prepare_stream(std::cout, stdout, STD_OUTPUT_HANDLE);
  prepare_stream(std::cerr, stderr, STD_ERROR_HANDLE);
  int count = 0;
  const std::unique_ptr<wchar_t*, decltype(&LocalFree)> given(CommandLineToArgvW(GetCommandLineW(), &count), LocalFree);
  std::vector<std::string> words(std::max(count, 1));
  for (int i = 0; i < count; ++i) words[i] = detail::win32::narrow(given.get()[i]);
  return words;
}
#else
std::vector<std::string> start_program(int argc, char** argv) {
  if (argc == 0) return {"oribi"};
  return {argv, argv + argc};
}
#endif

}  // namespace oribi::cli
