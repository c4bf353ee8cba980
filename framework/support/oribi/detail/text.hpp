// Building messages, the same way in every locale.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "oribi/detail/mapped.hpp"
#include "oribi/dtype.hpp"
#include "oribi/error.hpp"
#include "oribi/export.h"
#include "oribi/shape.hpp"

namespace oribi::detail {

/// The shortest text that reads back as the same value.
ORIBI_API std::string number_text(double value);
ORIBI_API std::string number_text(float value);
ORIBI_API std::string fixed_text(double value, int decimals);
ORIBI_API std::string scientific_text(double value, int decimals);
/// Such as "1.5 GiB".
ORIBI_API std::string bytes_text(std::int64_t bytes);
ORIBI_API std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");

template <class T>
void append_text(std::string& out, const T& part) {
  if constexpr (std::is_same_v<T, char>) {
    out += part;
  } else if constexpr (std::is_integral_v<T>) {
    out += std::to_string(part);
  } else if constexpr (std::is_floating_point_v<T>) {
    out += number_text(part);
  } else if constexpr (std::is_same_v<T, Shape>) {
    out += part.to_string();
  } else if constexpr (std::is_same_v<T, Size2D>) {
    out += std::to_string(part.height) + "x" + std::to_string(part.width);
  } else if constexpr (std::is_same_v<T, DType>) {
    out += to_string(part);
  } else {
    out += std::string_view(part);
  }
}

/// Joins strings, numbers, shapes and types.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::string out;
  (append_text(out, parts), ...);
  return out;
}

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw Error(text(parts...));
}

ORIBI_API bool is_among(std::string_view word, std::initializer_list<std::string_view> words);

/// Throws unless `value` is one of `choices`, which the message lists. `what` is such as "padding".
ORIBI_API void check_choice(std::string_view what, std::string_view value, const std::vector<std::string>& choices);

/// The value of `key` in a map, or the error of `check_choice`.
template <class Map>
const typename Map::mapped_type& choose(std::string_view what, const std::string& key, const Map& choices) {
  if (!choices.contains(key)) check_choice(what, key, keys_in(choices));
  return choices.at(key);
}

/// Called in a catch block: throws the oribi error in flight again, with `context` before its message.
[[noreturn]] ORIBI_API void rethrow_with_context(const std::string& context);

/// Passes a line to the user's notice handler.
ORIBI_API void notice(const std::string& line);

}  // namespace oribi::detail
