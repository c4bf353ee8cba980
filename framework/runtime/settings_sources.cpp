#include "settings_sources.hpp"

#include <algorithm>
#include <filesystem>
#include <string_view>

#include "oribi/detail/files.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/detail/text_files.hpp"
#include "oribi/detail/utf8.hpp"

namespace oribi::detail {
namespace {

std::string without_margins(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return std::string(text.substr(0, text.find_last_not_of(blanks) + 1));
}

std::string without_quotes(std::string_view text) {
  const std::string bare = without_margins(text);
  const bool is_quoted =
      bare.size() > 1 && bare.front() == bare.back() && (bare.front() == '"' || bare.front() == '\'');
  return is_quoted ? without_margins(bare.substr(1, bare.size() - 2)) : bare;
}

std::vector<std::string> split_settings(const std::string& text, char separator) {
  std::vector<std::string> parts(1);
  for (const char letter : text) {
    if (letter == separator) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

/// `separators` are those that may stand between the name and the value.
UserSetting read_assignment(const std::string& line, const char* separators, const std::string& section,
                            const std::string& place) {
  try {
    const std::size_t middle = line.find_first_of(separators);
    if (middle == std::string::npos) fail("expected NAME=VALUE, not '", line, "'");
    const std::string name = section + without_margins(line.substr(0, middle));
    return {interpret_setting(name, without_quotes(line.substr(middle + 1))), place};
  } catch (const Error&) {
    rethrow_with_context(place);
  }
}

std::vector<std::string> lines_of_settings_file(const std::string& bytes, const std::string& path) {
  constexpr std::int64_t largest_file = 1 << 16;
  std::string content;
  try {
    if (std::ssize(bytes) > largest_file) fail("a settings file may have at most ", bytes_text(largest_file));
    content = decode_text(bytes).text;  // Names and values are ASCII, so a wrong guess at the encoding does no harm.
  } catch (const Error&) {
    rethrow_with_context(path);
  }
  constexpr std::string_view no_break_space = "\xC2\xA0";  // It comes with text that is copied from web pages.
  for (std::size_t at = 0; (at = content.find(no_break_space, at)) != std::string::npos;) {
    content.replace(at, no_break_space.size(), " ");
  }
  return split_settings(content, '\n');
}

/// A comment starts a line or follows a blank.
std::string without_comment(const std::string& line) {
  std::size_t start = line.find_first_of("#;");
  while (start != std::string::npos && start > 0 && line[start - 1] != ' ' && line[start - 1] != '\t') {
    start = line.find_first_of("#;", start + 1);
  }
  return without_margins(line.substr(0, start));
}

/// The later one wins.
std::vector<std::filesystem::path> settings_files() {
  if (const std::optional<std::string> named = environment("ORIBIRC")) {
    return *named == "none" ? std::vector<std::filesystem::path>() : std::vector{path_of(*named)};
  }
  std::vector<std::filesystem::path> files;
  if (const auto folder = config_directory()) files.push_back(*folder / "oribirc");
  if (const auto home = home_directory()) files.push_back(*home / ".oribirc");
  std::erase_if(files, [](const std::filesystem::path& file) {
    std::error_code unreachable;
    return !std::filesystem::exists(file, unreachable);
  });
  return files;
}

}  // namespace

std::vector<UserSetting> read_settings_flags(const std::string& flags) {
  std::vector<UserSetting> entries;
  // Windows's `set` keeps the quotes.
  for (const std::string& part : split_settings(without_quotes(flags), ',')) {
    const std::string assignment = without_margins(part);
    if (!assignment.empty()) entries.push_back(read_assignment(assignment, "=", "", "ORIBI_FLAGS"));
  }
  return entries;
}

std::vector<UserSetting> read_settings_file(const std::string& bytes, const std::string& path) {
  std::vector<UserSetting> entries;
  std::string section;
  int number = 0;
  for (const std::string& whole : lines_of_settings_file(bytes, path)) {
    const std::string place = text(path, ':', ++number);
    const std::string line = without_comment(whole);
    if (line.starts_with('[')) {
      if (!line.ends_with(']')) fail(place, ": expected [SECTION], not '", line, "'");
      section = ascii_lower(without_margins(line.substr(1, line.size() - 2))) + '.';
      if (section == "global." || section == "default." || section == "oribi.") section.clear();
    } else if (!line.empty()) {
      entries.push_back(read_assignment(line, "=:", section, place));
    }
  }
  return entries;
}

std::vector<UserSetting> read_user_settings() {
  std::vector<UserSetting> entries;
  const auto add = [&](const std::vector<UserSetting>& later) {
    for (const UserSetting& entry : later) {
      const std::string& name = entry.parsed.name;
      std::erase_if(entries, [&](const UserSetting& old) { return !name.empty() && old.parsed.name == name; });
      entries.push_back(entry);
    }
  };
  for (const std::filesystem::path& file : settings_files()) add(read_settings_file(read_file(file), path_text(file)));
  add(read_settings_flags(environment("ORIBI_FLAGS").value_or("")));
  return entries;
}

}  // namespace oribi::detail
