#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <type_traits>

#include "oribi/export.h"

namespace oribi {

/// A tensor of strings holds std::string, stays on the CPU, and is for TextVectorization: no op computes with it.
enum class DType : std::int32_t { float32, float64, int32, int64, uint8, string };

/// Bytes in one element.
ORIBI_API std::int64_t size_of(DType dtype);
ORIBI_API bool is_floating(DType dtype);
ORIBI_API std::string to_string(DType dtype);
ORIBI_API std::ostream& operator<<(std::ostream& stream, DType dtype);

namespace detail {
template <class T>
constexpr DType dtype_of() {
  if constexpr (std::is_same_v<T, float>) {
    return DType::float32;
  } else if constexpr (std::is_same_v<T, double>) {
    return DType::float64;
  } else if constexpr (std::is_same_v<T, std::uint8_t>) {
    return DType::uint8;
  } else if constexpr (std::is_same_v<T, std::string>) {
    return DType::string;
  } else {
    static_assert(std::is_integral_v<T> && std::is_signed_v<T> && sizeof(T) >= 4,
                  "a tensor holds float, double, int32_t, int64_t, uint8_t or std::string");
    return sizeof(T) == 4 ? DType::int32 : DType::int64;
  }
}
}  // namespace detail

}  // namespace oribi
