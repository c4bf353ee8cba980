// Checks of users' numbers. `what` is such as "Adam: beta_1". NaN fails each of them.
#pragma once

#include <cmath>
#include <cstdint>
#include <string_view>

#include "oribi/detail/text.hpp"

namespace oribi::detail {

inline double checked_not_negative(std::string_view what, double value) {
  if (!(value >= 0) || std::isinf(value)) fail(what, " must be a finite number, 0 or more, not ", value);
  return value;
}

inline double checked_positive(std::string_view what, double value) {
  if (!(value > 0) || std::isinf(value)) fail(what, " must be a finite number above 0, not ", value);
  return value;
}

inline double checked_fraction(std::string_view what, double value) {
  if (!(value >= 0) || value > 1) fail(what, " must be from 0 to 1, not ", value);
  return value;
}

inline double checked_below_one(std::string_view what, double value) {
  if (!(value >= 0) || value >= 1) fail(what, " must be at least 0 and less than 1, not ", value);
  return value;
}

inline std::int64_t checked_count(std::string_view what, std::int64_t value, std::int64_t least = 1) {
  if (value < least) fail(what, " must be ", least, " or more, not ", value);
  return value;
}

}  // namespace oribi::detail
