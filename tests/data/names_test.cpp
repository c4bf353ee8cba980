#include "oribi/detail/names.hpp"

#include <doctest/doctest.h>

#include <set>
#include <string>
#include <vector>

using oribi::detail::name_key;

TEST_CASE("the spellings of a name have one key, and no other name has it") {
  const std::vector<std::vector<std::string>> names{
      {"caf\u00E9", "cafe\u0301", " caf\u00E9\u00A0", "\uFEFFcafe\u0301\u3000", "\u200Ecaf\u00E9\u200B\r\n"},
      {"Caf\u00E9"},
      {"cafe"},
      {"\uD55C", "\u1112\u1161\u11AB"},  // Hangul, and as macOS names a folder.
      {"\u304C", "\u304B\u3099"},
      {"New York", "New\u00A0York"},
      {"1", "1.0", "+1", "1e0", "1.", "1.000000000000000000e+00", "0.1E1", "10e-1", " 1 "},
      {"-1", "-1.00"},
      {"0", "0.0", "-0", "-0.0", "0.00E+00"},
      {"0.5", ".5", "0.50", "5e-1"},
      {"10", "10.0", "1e1"},
      {"01"},
      {"001"},
      {"00"},
      {"0e1"},
      {"0e2"},
      {"1e"},
      {"1.0.0"},
      {"."},
      {"-"},
      {"", " \t"},
      {"9007199254740992", "9007199254740992.0"},
      {"9007199254740993"},
      {"1.00000000000000000001"},
      {"x\u00B2"},
      {"x2"},
      {"caf\xE9", "caf\xE9 "},
      {"caf\xA0"}};
  std::set<std::string> keys;
  for (const std::vector<std::string>& spellings : names) {
    CAPTURE(spellings.front());
    CHECK(keys.insert(name_key(spellings.front())).second);
    for (const std::string& spelling : spellings) CHECK(name_key(spelling) == name_key(spellings.front()));
  }
}
