// Runs a function of tensors on the device under test in every way that a user can, and compares its values and
// gradients with float64 on the CPU. `-sc="NAME*"` picks rows; ORIBI_TEST_TIMINGS=1 prints their times.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "oribi/random.hpp"
#include "oribi/tensor.hpp"

/// A row's function, of its arguments `x`.
#define OF_X(...) [=](const Arguments& x) { return __VA_ARGS__; }

namespace oribi::testing {

/// Floats are spread over [low, high) with gaps between them and around 0, so that rounding changes no comparison.
struct Argument {
  Shape shape;
  double low = -2;
  double high = 2;
  /// Integers are cast to float64 for the reference, unless they are indices.
  DType dtype = DType::float32;
  bool is_index = false;
  bool has_gradient = true;
};

inline Argument positive(const Shape& shape) { return {shape, 0.5, 2}; }
inline Argument constant(const Shape& shape, double low = -2, double high = 2) {
  return {.shape = shape, .low = low, .high = high, .has_gradient = false};
}
inline Argument integers(const Shape& shape, DType dtype, double low, double high) {
  return {shape, low, high, dtype, false, false};
}
inline Argument indices(const Shape& shape, std::int64_t count) {
  return {shape, 0, static_cast<double>(count), DType::int32, true, false};
}

struct Arguments {
  std::vector<Tensor> tensors;
  SeedGenerator generator;  ///< In the same state for every run.

  const Tensor& operator[](std::size_t index) const { return tensors.at(index); }
};

using RowFunction = std::function<Tensor(const Arguments&)>;

/// Which of a GPU's settings bear on a row.
enum class Uses : std::uint8_t { nothing, matmul, conv };

struct Row {
  std::string name;
  std::vector<Argument> arguments;
  RowFunction function;
  Uses uses = Uses::nothing;
  /// Another way to compute the result, which float64 must agree with.
  RowFunction definition{};
  /// How far each result lies from a kink. Rounding could take either side of a near one, so no gradient flows there.
  RowFunction kink_distance{};
  /// Parts of names that the CPU's kernels must have once it is traced with its gradients.
  std::vector<std::string> fused{};
};

inline void append(std::vector<Row>& rows, std::initializer_list<Row> more) { rows.insert(rows.end(), more); }

/// Makes each row a subcase of the calling test.
void check_rows(const std::vector<Row>& rows);

}  // namespace oribi::testing
