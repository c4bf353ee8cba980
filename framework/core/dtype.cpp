#include "oribi/dtype.hpp"

#include <array>
#include <ostream>

#include "core/storage.hpp"

namespace oribi {

std::int64_t size_of(DType dtype) {
  return dtype == DType::string ? std::int64_t{sizeof(std::string)} : backend::size_of(detail::backend_type(dtype));
}

bool is_floating(DType dtype) { return dtype == DType::float32 || dtype == DType::float64; }

std::string to_string(DType dtype) {
  constexpr std::array names{"float32", "float64", "int32", "int64", "uint8", "string"};
  return names.at(static_cast<std::size_t>(dtype));
}

std::ostream& operator<<(std::ostream& stream, DType dtype) { return stream << to_string(dtype); }

}  // namespace oribi
