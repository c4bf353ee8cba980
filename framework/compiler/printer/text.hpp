#pragma once

#include <string>
#include <type_traits>

namespace oribi::backend::printer {

/// Strings and integers, one after another.
template <class... Parts>
std::string join(const Parts&... parts) {
  std::string text;
  const auto add = [&]<class Part>(const Part& part) {
    if constexpr (std::is_integral_v<Part>) {
      text += std::to_string(part);
    } else {
      text += part;
    }
  };
  (add(parts), ...);
  return text;
}

}  // namespace oribi::backend::printer
