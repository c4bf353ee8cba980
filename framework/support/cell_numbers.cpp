#include "oribi/detail/cell_numbers.hpp"

#include <algorithm>
#include <charconv>
#include <initializer_list>
#include <string>

#include "oribi/detail/names.hpp"
#include "oribi/detail/utf8.hpp"

namespace oribi::detail {
namespace {

using Spellings = std::initializer_list<std::string_view>;

bool cut_start(std::string_view& cell, Spellings spellings) {
  const auto* found = std::ranges::find_if(spellings, [&](std::string_view one) { return cell.starts_with(one); });
  if (found != spellings.end()) cell.remove_prefix(found->size());
  return found != spellings.end();
}

bool cut_end(std::string_view& cell, Spellings spellings) {
  const auto* found = std::ranges::find_if(spellings, [&](std::string_view one) { return cell.ends_with(one); });
  if (found != spellings.end()) cell.remove_suffix(found->size());
  return found != spellings.end();
}

std::string_view cut_digits(std::string_view& cell) {
  const std::string_view digits = cell.substr(0, cell.find_first_not_of("0123456789"));
  cell.remove_prefix(digits.size());
  return digits;
}

std::optional<double> unsigned_number(std::string_view cell, char decimal) {
  std::string plain(cut_digits(cell));
  const bool may_group = !plain.empty() && plain.size() <= 3 && plain[0] != '0';
  // Also the no-break space, its narrow form, and the Swiss apostrophes.
  while (cut_start(cell, {decimal == '.' ? "," : ".", " ", "\xC2\xA0", "\xE2\x80\xAF", "'", "\xE2\x80\x99"})) {
    const std::string_view group = cut_digits(cell);
    if (!may_group || group.size() != 3) return std::nullopt;
    plain += group;
  }
  if (cut_start(cell, {{&decimal, 1}})) (plain += '.') += cut_digits(cell);
  if (plain.empty() || !(cell.empty() || ascii_lower(cell[0]) == 'e')) return std::nullopt;
  plain += cell;
  double value = 0;
  const auto [end, error] = std::from_chars(plain.data(), plain.data() + plain.size(), value);
  return error == std::errc() && end == plain.data() + plain.size() ? std::optional(value) : std::nullopt;
}

}  // namespace

std::optional<double> cell_number(std::string_view cell, char decimal) {
  if (cell.size() == 4 || cell.size() == 5) {
    const std::string word = ascii_lower(std::string(cell));
    if (word == "true" || word == "false") return word == "true" ? 1 : 0;
  }
  const Spellings currencies{"$", "\xE2\x82\xAC", "\xC2\xA3", "\xC2\xA5"};  // Dollar, euro, pound and yen.
  const Spellings minus_signs{"-", "\xE2\x88\x92"};
  const auto cut_currency = [&] {
    const bool found = cut_start(cell, currencies) || cut_end(cell, currencies);
    cell = trimmed_name(cell);
    return found;
  };
  const bool had_currency = cut_currency();
  const bool is_negative =
      cell.ends_with(')') ? cut_start(cell, {"("}) && cut_end(cell, {")"}) : cut_start(cell, minus_signs);
  if (!is_negative) cut_start(cell, {"+"});
  const bool is_percent = !had_currency && !cut_currency() && cut_end(cell, {"%"});
  const std::optional<double> value = unsigned_number(trimmed_name(cell), decimal);
  if (!value) return std::nullopt;
  return (is_negative ? -*value : *value) / (is_percent ? 100 : 1);
}

}  // namespace oribi::detail
