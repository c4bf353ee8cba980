#include "oribi/dtype.hpp"

#include <array>
#include <ostream>

namespace oribi {

std::int64_t size_of(DType dtype) {
  if (dtype == DType::string) return sizeof(std::string);
  if (dtype == DType::uint8) return 1;
  return dtype == DType::float32 || dtype == DType::int32 ? 4 : 8;
}

bool is_floating(DType dtype) { return dtype == DType::float32 || dtype == DType::float64; }

std::string to_string(DType dtype) {
  constexpr std::array names{"float32", "float64", "int32", "int64", "uint8", "string"};
  return names.at(static_cast<std::size_t>(dtype));
}

std::ostream& operator<<(std::ostream& stream, DType dtype) { return stream << to_string(dtype); }

}  // namespace oribi
