// The arithmetic of the elementwise ops on the host.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "oribi/backend/ops.hpp"

namespace oribi::backend {

template <class T>
bool is_nan(T x) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::isnan(x);
  } else {
    return false;
  }
}

/// Whether `candidate` replaces `best` in a search for the maximum: NaN wins, then the first of equals.
template <class T>
bool beats(T candidate, T best) {
  return !(candidate <= best) && !is_nan(best);
}

/// Written so that NaN passes through.
template <class F>
F relu(F x) {
  return x < 0 ? F(0) : x;
}

/// Floats become integers by truncation, saturating, with NaN as 0; narrower integers wrap.
template <class To, class From>
To convert(From x) {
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
F reciprocal(F x) {
  return 1 / x;
}

template <class F>
F evaluate(Unary kind, F x) {
  using namespace std;
#define ORIBI_CASE(name, value, gradient) \
  case Unary::name:                       \
    return static_cast<F>(value);
  switch (kind) { ORIBI_UNARY_TABLE(ORIBI_CASE) }
#undef ORIBI_CASE
  return x;
}

/// Integers are added and multiplied as unsigned, so that overflow wraps.
template <class T>
using Wrapping = std::conditional_t<std::is_floating_point_v<T>, T, std::uint64_t>;

template <class T>
T evaluate(Binary kind, T a, T b) {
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
