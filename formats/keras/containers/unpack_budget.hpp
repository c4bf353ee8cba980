#pragma once

#include <cstdint>
#include <string_view>

#include "oribi/detail/text.hpp"

namespace oribi::keras::detail {

using oribi::detail::fail;
using oribi::detail::text;

/// How much memory unpacking a file may take. Weights hardly compress, so a real file stays far below it.
class UnpackBudget {
 public:
  explicit UnpackBudget(std::string_view file) : limit_((std::int64_t{64} << 20) + 16 * std::ssize(file)) {}

  /// Call before allocating. In floating point, since declared sizes can overflow any integer.
  void spend(double bytes, std::string_view what) {
    spent_ += bytes;
    if (spent_ <= static_cast<double>(limit_)) return;
    fail(what, " would unpack to more than ", oribi::detail::bytes_text(limit_), ", the limit for a file of this size");
  }

 private:
  std::int64_t limit_;
  double spent_ = 0;
};

}  // namespace oribi::keras::detail
