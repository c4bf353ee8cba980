#include "oribi/detail/shell.hpp"

#include <algorithm>

#include "oribi/detail/printable.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::detail {
namespace {

#ifdef _WIN32
constexpr bool is_powershell = true;
#else
constexpr bool is_powershell = false;
#endif

bool is_plain_in_shell(char c) {
  const bool is_alphanumeric = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
  return is_alphanumeric ||
         std::string_view(is_powershell ? R"(_-./:\)" : "_-./:,+@").find(c) != std::string_view::npos;
}

/// PowerShell takes the curly single quotation marks for the plain one. Any of them is escaped by saying it twice.
std::string powershell_quoted(std::string_view word) {
  std::string quoted = "'";
  for (std::size_t i = 0; i < word.size(); ++i) {
    for (const std::string_view mark : {"'", "\u2018", "\u2019", "\u201A", "\u201B"}) {
      if (word.substr(i).starts_with(mark)) quoted += mark;
    }
    quoted += word[i];
  }
  return quoted + "'";
}

/// The shell itself makes the bytes that a terminal would act on.
std::string posix_quoted(const std::string& word) {
  const bool is_printable = printable_lines(word) == word;
  std::string quoted = "'";
  for (const char c : word) {
    const int byte = static_cast<unsigned char>(c);
    if (is_printable || c == '\n' || (byte >= ' ' && byte <= '~')) {
      quoted += c == '\'' ? R"('\'')" : std::string(1, c);
    } else {
      quoted += text(R"('"$(printf '\)", byte / 64, byte / 8 % 8, byte % 8, R"sh(')"')sh");
    }
  }
  return quoted + "'";
}

std::string shell_word(const std::string& word) {
  // PowerShell cuts a word such as -a.b in two.
  const bool is_cut = is_powershell && word.starts_with('-') && word.find_first_of(".:") != std::string::npos;
  if (!word.empty() && !is_cut && std::ranges::all_of(word, is_plain_in_shell)) return word;
  if (is_powershell) return powershell_quoted(word);
  return posix_quoted(word);
}

}  // namespace

std::string shell_command(const std::vector<std::string>& words) {
  const std::string line = join(mapped(words, shell_word), " ");
  return is_powershell && line.starts_with('\'') ? "& " + line : line;  // Without it, the program's name is mere text.
}

}  // namespace oribi::detail
