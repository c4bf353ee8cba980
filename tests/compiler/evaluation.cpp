#include "evaluation.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <map>
#include <stdexcept>
#include <utility>

#include "oribi/backend/dispatch.hpp"
#include "oribi/backend/elementwise_math.hpp"
#include "oribi/backend/random_bits.hpp"

namespace oribi::testing {
namespace {

using backend::Code;
using backend::Instruction;
using backend::Reduce;
using backend::Type;
using Index = std::int64_t;

struct Allocation {
  std::vector<char> bytes;
  std::vector<float> wide;
};

std::map<void*, Allocation>& allocations() {
  static auto* const all = new std::map<void*, Allocation>();  // The device's pool outlasts static objects.
  return *all;
}

float rounded(float x) {
  return std::bit_cast<float>((std::bit_cast<std::uint32_t>(x) + (std::isnan(x) ? 0U : 2U)) & ~3U);
}

/// A number of any type.
struct Number {
  double real = 0;
  Index whole = 0;

  template <class T>
  static Number of(T value) {
    return std::is_floating_point_v<T> ? Number{static_cast<double>(value), 0} : Number{0, static_cast<Index>(value)};
  }
  template <class T>
  T as() const {
    return std::is_floating_point_v<T> ? static_cast<T>(real) : static_cast<T>(whole);
  }
  bool is_true() const { return real != 0 || whole != 0; }
};

class Evaluation {
 public:
  Evaluation(const backend::Expression& expression, const backend::Address* addresses)
      : expression_(&expression), length_(expression.domain.length), values_(expression.code.size() * length_) {
    for (const backend::BufferView& operand : expression.operands) {
      Allocation& memory = allocations().at(addresses[operand.buffer].memory);
      const Index offset = addresses[operand.buffer].offset + operand.offset;
      if (offset + operand.bytes() > std::ssize(memory.bytes)) throw std::out_of_range("an operand leaves its memory");
      arrays_.push_back({operand.type, operand.size(), &memory.bytes[offset], &memory.wide[offset / 2]});
    }
  }

  void run(Index row) {
    row_ = row;
    Number* own = values_.data();
    for (const Instruction& step : expression_->code) {
      backend::dispatch(step.type, [&]<class T>() {
        if (step.code == Code::reduce) return static_cast<void>(std::fill_n(own, length_, reduce<T>(step)));
        for (position_ = 0; step.code != Code::store && position_ < length_; ++position_)
          own[position_] = compute<T>(step);
      });
      own += length_;
    }
    for (const Instruction& step : expression_->code) {
      for (position_ = 0; step.code == Code::store && position_ < length_; ++position_) {
        if (step.operands[2] < 0 || operand(step, 2).is_true())
          backend::dispatch(step.type, [&]<class T>() { store<T>(step); });
      }
    }
  }

 private:
  struct Array {
    Type type;
    Index size;
    char* bytes;
    float* wide;
  };

  Number operand(const Instruction& step, int which) const {
    return step.operands[which] < 0 ? Number() : values_[(step.operands[which] * length_) + position_];
  }

  const Array& checked(const Instruction& access, Index index) const {
    const Array& array = arrays_[access.detail];
    if (index < 0 || index >= array.size)
      throw std::out_of_range(expression_->name + " uses an index outside its operand");
    return array;
  }

  // A bfloat16's own bytes hold a mark, which whatever else is written there destroys.
  static constexpr std::uint16_t mark = 0x7FD5;

  template <class T>
  Number load(const Instruction& step, Index index) const {
    const Array& array = checked(step, index);
    if (array.type == Type::bfloat16) {
      const bool is_marked = std::memcmp(array.bytes + (2 * index), &mark, 2) == 0;
      return Number::of(is_marked ? array.wide[index] : std::numeric_limits<float>::quiet_NaN());
    }
    T value;
    std::memcpy(&value, array.bytes + (index * sizeof(T)), sizeof(T));
    return Number::of(value);
  }

  template <class T>
  void store(const Instruction& step) const {
    const Index index = operand(step, 0).whole;
    const Array& array = checked(step, index);
    const T value = operand(step, 1).template as<T>();
    if (array.type == Type::bfloat16) {
      std::memcpy(array.bytes + (2 * index), &mark, 2);
      array.wide[index] = rounded(static_cast<float>(value));
    } else {
      std::memcpy(array.bytes + (index * sizeof(T)), &value, sizeof(T));
    }
  }

  template <class T>
  Number reduce(const Instruction& step) {
    using Wide = std::conditional_t<std::is_floating_point_v<T>, double, Index>;
    const auto kind = static_cast<Reduce>(step.detail);
    backend::Binary join = kind == Reduce::max ? backend::Binary::maximum : backend::Binary::add;
    if (kind == Reduce::min) join = backend::Binary::minimum;
    auto total = static_cast<Wide>(backend::convert<T>(backend::identity_of(kind)));
    for (position_ = 0; position_ < length_; ++position_) {
      if (step.operands[1] < 0 || operand(step, 1).is_true())
        total = backend::evaluate(join, total, operand(step, 0).template as<Wide>());
    }
    return Number::of(static_cast<T>(kind == Reduce::mean ? total / static_cast<Wide>(length_) : total));
  }

  Index along(const backend::Path& path, Index index) const {
    if (index < 0) throw std::out_of_range(expression_->name + " remaps a negative index");
    Index place = path.start;
    for (const auto& [length, stride] : path.axes) place += std::exchange(index, index / length) % length * stride;
    return place;
  }

  template <class T>
  Number compute(const Instruction& step) const {
    const Number a = operand(step, 0);
    const Number b = operand(step, 1);
    const Number c = operand(step, 2);
    const Index inner = expression_->domain.inner;
    const auto key = static_cast<std::uint64_t>(a.whole);
    switch (step.code) {
      case Code::element:
        return Number::of((((row_ / inner * length_) + position_) * inner) + (row_ % inner));
      case Code::row:
        return Number::of(row_);
      case Code::position:
        return Number::of(position_);
      case Code::constant:
        return std::is_floating_point_v<T> ? Number::of(static_cast<T>(std::bit_cast<double>(step.detail)))
                                           : Number::of(step.detail);
      case Code::remap:
        return Number::of(along(expression_->paths[step.detail], a.whole));
      case Code::within:
        return Number::of(a.whole >= 0 && a.whole < b.whole);
      case Code::guard:
        return b.is_true() ? a : Number();
      case Code::load:
        return load<T>(step, a.whole);
      case Code::cast:
        return Number::of(is_float(expression_->operand_of(step, 0).type) ? backend::convert<T>(a.real)
                                                                          : backend::convert<T>(a.whole));
      case Code::round:
        return Number::of(rounded(a.as<float>()));
      case Code::unary:
        return Number::of(static_cast<T>(backend::evaluate(static_cast<backend::Unary>(step.detail), a.real)));
      case Code::binary:
        return Number::of(backend::evaluate(static_cast<backend::Binary>(step.detail), a.as<T>(), b.as<T>()));
      case Code::where:
        return a.is_true() ? b : c;
      case Code::mask:
        return b.real > 0 ? a : Number();
      case Code::keeps:
        return Number::of(static_cast<T>(backend::keeps(key, b.whole, c.as<std::uint32_t>())));
      case Code::uniform:
        return Number::of(backend::uniform_value(key, b.whole));
      case Code::derive_key:
        return Number::of(backend::derive_key(key, b.as<std::uint64_t>()));
      default:
        throw std::logic_error("a product's result outside an epilogue");
    }
  }

  const backend::Expression* expression_;
  Index length_;
  std::vector<Number> values_;  ///< Of each instruction, at each position of the row.
  std::vector<Array> arrays_;
  Index row_ = 0, position_ = 0;
};

}  // namespace

void* allocate_for_evaluation(std::int64_t bytes) {
  Allocation made{std::vector<char>(bytes + 1), std::vector<float>((bytes / 2) + 1)};
  void* const memory = made.bytes.data();
  allocations()[memory] = std::move(made);
  return memory;
}

void release_for_evaluation(void* memory) { allocations().erase(memory); }

void evaluate(const backend::Expression& expression, const backend::Address* addresses, bool backwards) {
  Evaluation evaluation(expression, addresses);
  const Index rows = expression.domain.rows();
  for (Index i = 0; i < rows; ++i) evaluation.run(backwards ? rows - 1 - i : i);
}

}  // namespace oribi::testing
