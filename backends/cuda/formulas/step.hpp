// One instruction of a formula. It changes the running value, which is the result of the step before.
#pragma once

#include <bit>
#include <cstdint>

#include "oribi/backend/elementwise_math.hpp"

#if defined(__CUDA_ARCH__)
#define ORIBI_OUT_OF_LINE __noinline__
#define ORIBI_UNROLL _Pragma("unroll")
#else
#define ORIBI_OUT_OF_LINE
#define ORIBI_UNROLL
#endif

namespace oribi::cuda {

using namespace backend;

/// The bits of a float32 or an int32.
using Word = std::uint32_t;

struct alignas(16) Step {
  /// The common functions have actions of their own, which are quicker to decode.
  enum class Action : std::uint8_t {
    copy,
    affine,
    where,
    gate,
    to_float,
    to_integer,
    add,
    multiply,
    subtract,
    subtract_from,
    divide,
    divide_into,
    maximum,
    minimum,
    equal,
    not_equal,
    less,
    greater,
    less_equal,
    greater_equal,
    exp,
    expm1,
    log,
    sqrt,
    tanh,
    erf,
    floor,
    sign,
    relu,
    sigmoid,
    softplus,
    unary,
    binary,
    integer_binary
  };
  static constexpr std::int8_t none = -1;

  Action action = Action::copy;
  std::uint8_t kind = 0;  ///< A Unary or a Binary, for the last three actions.
  bool reversed = false;  ///< For the last two: the running value is the right side.

  // Slots, which hold values for later.
  std::int8_t first = none;   ///< Replaces the running value beforehand.
  std::int8_t second = none;  ///< Without it, a binary action takes the number.
  std::int8_t third = none;
  std::int8_t kept = none;  ///< Gets the result.

  std::int8_t output = none;  ///< Which of the formula's outputs the result is.
  Word number = 0;            ///< Also the scale of affine and gate, and the bits of a condition that count.
  Word offset = 0;            ///< Of affine.
};

namespace steps {

ORIBI_HOST_DEVICE inline float real(Word word) { return std::bit_cast<float>(word); }
ORIBI_HOST_DEVICE inline Word word(float value) { return std::bit_cast<Word>(value); }
ORIBI_HOST_DEVICE inline std::int32_t whole(Word word) { return static_cast<std::int32_t>(word); }

// One copy of the rare and long functions keeps the kernel small.
ORIBI_HOST_DEVICE ORIBI_OUT_OF_LINE inline float any_unary(Unary kind, float x) { return evaluate(kind, x); }
ORIBI_HOST_DEVICE ORIBI_OUT_OF_LINE inline float any_binary(Binary kind, float a, float b) {
  return evaluate(kind, a, b);
}

template <int N, class Function>
ORIBI_HOST_DEVICE inline void set_each(Word (&values)[N], Function function) {
  ORIBI_UNROLL
  for (int i = 0; i < N; ++i) values[i] = function(i);
}

template <int N>
ORIBI_HOST_DEVICE inline void combine_any(const Step& step, Word (&values)[N], const Word (&others)[N]) {
  const auto kind = static_cast<Binary>(step.kind);
  // By arithmetic, since a choice between the arrays would force them out of registers.
  const Word swaps = step.reversed ? ~Word{0} : 0;
  const auto left = [&](int i) { return values[i] ^ ((values[i] ^ others[i]) & swaps); };
  const auto right = [&](int i) { return others[i] ^ ((values[i] ^ others[i]) & swaps); };
  const auto on_integers = [&](Binary known) {
    set_each(values, [&](int i) { return static_cast<Word>(evaluate(known, whole(left(i)), whole(right(i)))); });
  };
  if (step.action == Step::Action::binary)
    return set_each(values, [&](int i) { return word(any_binary(kind, real(left(i)), real(right(i)))); });
  if (kind == Binary::add) return on_integers(Binary::add);
  if (kind == Binary::multiply) return on_integers(Binary::multiply);
  on_integers(kind);
}

}  // namespace steps

/// Takes N elements through a step. `read(slot, words)` fetches theirs from a slot.
template <int N, class Read>
ORIBI_HOST_DEVICE inline void take_step(const Step& step, Word (&values)[N], Read read) {
  using namespace steps;
  using Action = Step::Action;
  if (step.first != Step::none) read(step.first, values);
  Word second[N];
  if (step.second != Step::none) {
    read(step.second, second);
  } else {
    set_each(second, [&](int /*i*/) { return step.number; });
  }
  const auto map = [&](auto function) {
    set_each(values, [&](int i) { return word(function(real(values[i]), real(second[i]))); });
  };
  const auto unary = [&](Unary kind) { map([=](float x, float /*other*/) { return evaluate(kind, x); }); };
  const auto binary = [&](Binary kind) { map([=](float x, float other) { return evaluate(kind, x, other); }); };
  const auto reversed = [&](Binary kind) { map([=](float x, float other) { return evaluate(kind, other, x); }); };
  // clang-format off
  switch (step.action) {
    case Action::copy: return;
    case Action::affine: return map([&](float x, float scale) { return x * scale + real(step.offset); });
    case Action::gate: return map([&](float x, float gate) { return gate > 0 ? x * real(step.number) : 0; });
    case Action::to_float: return set_each(values, [&](int i) { return word(static_cast<float>(whole(values[i]))); });
    case Action::to_integer: return set_each(values, [&](int i) { return convert<std::int32_t>(real(values[i])); });
    case Action::add: return binary(Binary::add);
    case Action::multiply: return binary(Binary::multiply);
    case Action::subtract: return binary(Binary::subtract);
    case Action::subtract_from: return reversed(Binary::subtract);
    case Action::divide: return binary(Binary::divide);
    case Action::divide_into: return reversed(Binary::divide);
    case Action::maximum: return binary(Binary::maximum);
    case Action::minimum: return binary(Binary::minimum);
    case Action::equal: return binary(Binary::equal);
    case Action::not_equal: return binary(Binary::not_equal);
    case Action::less: return binary(Binary::less);
    case Action::greater: return reversed(Binary::less);
    case Action::less_equal: return binary(Binary::less_equal);
    case Action::greater_equal: return reversed(Binary::less_equal);
    case Action::exp: return unary(Unary::exp);
    case Action::expm1: return unary(Unary::expm1);
    case Action::log: return unary(Unary::log);
    case Action::sqrt: return unary(Unary::sqrt);
    case Action::tanh: return unary(Unary::tanh);
    case Action::erf: return unary(Unary::erf);
    case Action::floor: return unary(Unary::floor);
    case Action::sign: return unary(Unary::sign);
    case Action::relu: return unary(Unary::relu);
    case Action::sigmoid: return unary(Unary::sigmoid);
    case Action::softplus: return unary(Unary::softplus);
    case Action::unary: return map([&](float x, float /*other*/) { return any_unary(Unary{step.kind}, x); });
    case Action::binary:
    case Action::integer_binary: return combine_any(step, values, second);
    case Action::where: break;
  }
  // clang-format on
  Word third[N];
  read(step.third, third);
  set_each(values, [&](int i) { return (values[i] & step.number) != 0 ? second[i] : third[i]; });
}

}  // namespace oribi::cuda
