#include "callbacks/path_fields.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "oribi/detail/text.hpp"

namespace oribi::detail {
namespace {

struct FieldFormat {
  bool pads_with_zeros = false;
  std::size_t width = 0;
  std::size_t decimals = 6;
  char type = 0;
};

FieldFormat parse_field_format(std::string_view spec) {
  FieldFormat format{.pads_with_zeros = spec.starts_with('0')};
  const char* end = spec.data() + spec.size();
  const char* at = std::from_chars(std::to_address(spec.begin()), end, format.width).ptr;
  const bool has_decimals = end - at > 1 && at[0] == '.' && at[1] >= '0' && at[1] <= '9';
  if (has_decimals) at = std::from_chars(at + 1, end, format.decimals).ptr;
  if (at != end) format.type = *at++;
  const bool has_valid_type = format.type == 'f' || format.type == 'e' ||  //
                              (!has_decimals && (format.type == 'd' || format.type == 0));
  constexpr std::size_t widest = 64;
  if (at != end || !has_valid_type || format.width > widest || format.decimals > widest) {
    fail("the format '", spec, "' is not of the form 02d, .2f or .1e, with numbers up to ", widest);
  }
  return format;
}

std::string unpadded_field(const std::string& name, double value, const FieldFormat& format) {
  if (format.type == 'f') return fixed_text(value, static_cast<int>(format.decimals));
  if (format.type == 'e') return scientific_text(value, static_cast<int>(format.decimals));
  if (name == "epoch" || name == "batch") return fixed_text(value, 0);
  if (format.type == 'd') fail(name, " is not a whole number; use a format such as .2f");
  const std::string shortest = number_text(value);
  return shortest.find_first_of(".en") == std::string::npos ? shortest + ".0" : shortest;
}

std::string field_text(std::string_view field, const Logs& values) {
  const std::size_t colon = field.find(':');
  const std::string name(field.substr(0, colon));
  const FieldFormat format = parse_field_format(colon == std::string_view::npos ? "" : field.substr(colon + 1));
  std::string digits = unpadded_field(name, values[name], format);
  const std::size_t padding = format.width - std::min(format.width, digits.size());
  if (format.pads_with_zeros) return digits.insert(digits.starts_with('-') ? 1 : 0, padding, '0');
  return digits.insert(0, padding, ' ');
}

}  // namespace

std::string fill_path_fields(const std::string& pattern, const Logs& values) {
  std::string path;
  for (std::string_view rest = pattern; !rest.empty();) {
    const bool is_doubled_brace = rest.starts_with("{{") || rest.starts_with("}}");
    if (is_doubled_brace || (rest.front() != '{' && rest.front() != '}')) {
      path += rest.front();
      rest.remove_prefix(is_doubled_brace ? 2 : 1);
      continue;
    }
    const std::size_t close = rest.find('}');
    if (close == 0 || close == std::string_view::npos) fail("a brace has no partner; write {{ or }} for a plain one");
    path += field_text(rest.substr(1, close - 1), values);
    rest.remove_prefix(close + 1);
  }
  return path;
}

}  // namespace oribi::detail
