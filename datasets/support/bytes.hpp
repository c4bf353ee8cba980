// Numbers in file headers.
#pragma once

#include <cstdint>
#include <string_view>

#include "oribi/detail/text.hpp"

namespace oribi::detail {

/// `count` bytes from `at`. Throws if the file ends before them.
inline std::string_view bytes_at(std::string_view bytes, std::size_t at, std::size_t count) {
  if (at > bytes.size() || count > bytes.size() - at) fail("the file is cut short, at ", bytes.size(), " bytes");
  return bytes.substr(at, count);
}

inline std::uint32_t big_endian(std::string_view bytes, std::size_t at, std::size_t count) {
  std::uint32_t value = 0;
  for (const char byte : bytes_at(bytes, at, count)) value = (value << 8U) | static_cast<std::uint8_t>(byte);
  return value;
}

inline std::uint32_t little_endian(std::string_view bytes, std::size_t at, std::size_t count) {
  std::uint32_t value = 0;
  for (std::size_t i = 0; i < count; ++i) value |= big_endian(bytes, at + i, 1) << (8 * i);
  return value;
}

inline std::uint32_t byte_at(std::string_view bytes, std::size_t at) { return big_endian(bytes, at, 1); }

}  // namespace oribi::detail
