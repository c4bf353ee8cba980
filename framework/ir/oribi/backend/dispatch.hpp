// From a run-time element type to a C++ type: `dispatch(type, [&]<class T>() { ... })`.
#pragma once

#include <cstdint>

#include "oribi/backend/abi.hpp"

namespace oribi::backend {

template <class Function>
decltype(auto) dispatch_float(Type type, Function&& function) {
  if (type == Type::float64) return function.template operator()<double>();
  return function.template operator()<float>();
}

template <class Function>
decltype(auto) dispatch(Type type, Function&& function) {
  switch (type) {
    case Type::int32:
      return function.template operator()<std::int32_t>();
    case Type::index:
    case Type::int64:
      return function.template operator()<std::int64_t>();
    case Type::uint8:
      return function.template operator()<std::uint8_t>();
    default:
      return dispatch_float(type, function);
  }
}

}  // namespace oribi::backend
