// The arithmetic of the elementwise ops, shared by host and device kernels.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "oribi/backend/ops.hpp"

namespace oribi::backend {

template <class T>
ORIBI_HOST_DEVICE inline bool is_nan(T x) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::isnan(x);
  } else {
    return false;
  }
}

/// Whether `candidate` replaces `best` in a search for the maximum: NaN wins, then the first of equals.
template <class T>
ORIBI_HOST_DEVICE inline bool beats(T candidate, T best) {
  return !(candidate <= best) && !is_nan(best);
}

/// Written so that NaN passes through.
template <class F>
ORIBI_HOST_DEVICE inline F relu(F x) {
  return x < 0 ? F(0) : x;
}

/// Floats become integers by truncation, saturating, with NaN as 0; narrower integers wrap.
template <class To, class From>
ORIBI_HOST_DEVICE inline To convert(From x) {
  if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    constexpr To highest = std::is_signed_v<To> ? To((std::uint64_t{1} << (8 * sizeof(To) - 1)) - 1) : To(-1);
    constexpr To lowest = std::is_signed_v<To> ? To(-highest - 1) : To(0);
    if (is_nan(x)) return 0;
    if (x >= static_cast<From>(highest)) return highest;
    if (x <= static_cast<From>(lowest)) return lowest;
  }
  return static_cast<To>(x);
}

template <class F>
ORIBI_HOST_DEVICE inline F evaluate(Unary kind, F x) {
  switch (kind) {
    case Unary::exp:
      return std::exp(x);
    case Unary::expm1:
      return std::expm1(x);
    case Unary::log:
      return std::log(x);
    case Unary::sqrt:
      return std::sqrt(x);
    case Unary::sin:
      return std::sin(x);
    case Unary::cos:
      return std::cos(x);
    case Unary::tanh:
      return std::tanh(x);
    case Unary::erf:
      return std::erf(x);
    case Unary::floor:
      return std::floor(x);
    case Unary::sign:
      return is_nan(x) ? x : F(int{x > 0} - int{x < 0});
    case Unary::relu:
      return relu(x);
    case Unary::sigmoid:
      return 1 / (1 + std::exp(-x));
    case Unary::softplus:
      return relu(x) + std::log1p(std::exp(-std::fabs(x)));
  }
  return x;
}

/// Integers are added and multiplied as unsigned, so that overflow wraps.
template <class T>
using Wrapping = std::conditional_t<std::is_floating_point_v<T>, T, std::uint64_t>;

template <class T>
ORIBI_HOST_DEVICE inline T evaluate(Binary kind, T a, T b) {
  using W = Wrapping<T>;
  switch (kind) {
    case Binary::add:
      return static_cast<T>(static_cast<W>(a) + static_cast<W>(b));
    case Binary::subtract:
      return static_cast<T>(static_cast<W>(a) - static_cast<W>(b));
    case Binary::multiply:
      return static_cast<T>(static_cast<W>(a) * static_cast<W>(b));
    case Binary::divide:
    case Binary::power:
      if constexpr (std::is_floating_point_v<T>) return kind == Binary::divide ? a / b : std::pow(a, b);
      break;
    case Binary::maximum:
      return a > b || is_nan(a) ? a : b;
    case Binary::minimum:
      return a < b || is_nan(a) ? a : b;
    case Binary::equal:
      return static_cast<T>(a == b);
    case Binary::not_equal:
      return static_cast<T>(a != b);
    case Binary::less:
      return static_cast<T>(a < b);
    case Binary::less_equal:
      return static_cast<T>(a <= b);
  }
  return a;
}

}  // namespace oribi::backend
