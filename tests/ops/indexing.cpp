// Ops whose float32 and float64 kernels share their indexing, against loops over one element at a time.
#include <algorithm>
#include <numeric>

#include "oribi/ops.hpp"
#include "oribi/random.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

using Position = std::vector<std::int64_t>;

/// A tensor of small whole numbers, on the device under test and as plain values.
struct Sample {
  Shape shape;
  std::vector<double> values;
  Tensor tensor;

  Sample(const Shape& dims, Random& random) : shape(dims), values(dims.size()) {
    for (double& value : values) value = static_cast<double>(random.integer(-99, 100));
    tensor = cast(Tensor(shape, values), DType::float32).to(default_device());
  }

  /// Broadcasts, as NumPy does.
  double at(const Position& position) const {
    std::int64_t flat = 0;
    for (int axis = -shape.rank(); axis < 0; ++axis) flat = flat * shape[axis] + position.end()[axis] % shape[axis];
    return values[flat];
  }
};

void check_each(const char* op, const Tensor& actual, const Shape& shape,
                const std::function<double(Position)>& value) {
  INFO(std::string(op), " to ", shape);
  CHECK(actual.shape() == shape);
  std::vector<double> expected;
  Position position(shape.rank());
  for (std::int64_t i = 0; i < shape.size(); ++i) {
    expected.push_back(value(position));
    for (int axis = shape.rank() - 1; axis >= 0 && ++position[axis] == shape[axis]; --axis) position[axis] = 0;
  }
  check_values(actual, expected, 0);
}

/// Calls `test(x, axis, random)` on many small tensors, and on a few that need several tasks or blocks.
void for_random_samples(const std::function<void(const Sample&, int, Random&)>& test) {
  Random random(3);
  std::vector<Shape> shapes{{70001}, {3, 301, 77}, {5003, 2, 7}};
  while (shapes.size() < 40) {
    Position dims(random.integer(1, 6));
    for (std::int64_t& length : dims) length = random.integer(1, 5);
    shapes.emplace_back(dims);
  }
  for (const Shape& shape : shapes) {
    const Sample x(shape, random);
    for (int axis = 0; axis < shape.rank(); ++axis) {
      INFO("shape ", shape, ", axis ", axis);
      test(x, axis, random);
    }
  }
}

Shape with_length(Shape shape, int axis, std::int64_t length) {
  shape[axis] = length;
  return shape;
}

}  // namespace

TEST_CASE("transposes, flips and slices read the right elements") {
  for_random_samples([](const Sample& x, int axis, Random& random) {
    const Position order = random.permutation(x.shape.rank());
    const std::vector<int> axes(order.begin(), order.end());
    Shape turned = x.shape;
    for (int i = 0; i < turned.rank(); ++i) turned[i] = x.shape[axes[i]];
    check_each("transpose", transpose(x.tensor, axes), turned, [&](const Position& to) {
      Position from = to;
      for (std::size_t i = 0; i < to.size(); ++i) from[axes[i]] = to[i];
      return x.at(from);
    });
    const std::int64_t length = x.shape[axis];
    check_each("flip", flip(x.tensor, axis), x.shape, [&](Position at) {
      at[axis] = length - 1 - at[axis];
      return x.at(at);
    });
    const std::int64_t begin = random.integer(0, length);
    const std::int64_t step = random.integer(1, 4);
    check_each("slice", slice(x.tensor, axis, begin, length, step),
               with_length(x.shape, axis, (length - begin + step - 1) / step), [&](Position at) {
                 at[axis] = begin + at[axis] * step;
                 return x.at(at);
               });
  });
}

TEST_CASE("padding, joining and taking put elements in the right places") {
  for_random_samples([](const Sample& x, int axis, Random& random) {
    const std::int64_t length = x.shape[axis];
    std::vector<std::pair<std::int64_t, std::int64_t>> widths(x.shape.rank());
    widths[axis] = {2, 1};
    check_each("pad", pad(x.tensor, widths), with_length(x.shape, axis, length + 3), [&](Position at) {
      at[axis] -= 2;
      return at[axis] >= 0 && at[axis] < length ? x.at(at) : 0;
    });
    const Sample y(with_length(x.shape, axis, 2), random);
    check_each("concatenate", concatenate({y.tensor, x.tensor}, axis), with_length(x.shape, axis, length + 2),
               [&](Position at) {
                 if (at[axis] < 2) return y.at(at);
                 at[axis] -= 2;
                 return x.at(at);
               });
    if (axis > 0) return;
    const Position order = random.permutation(length);
    check_each("take", take(x.tensor, Tensor({length}, order)), x.shape, [&](Position at) {
      at[0] = order[at[0]];
      return x.at(at);
    });
  });
}

TEST_CASE("broadcasting pairs the right elements") {
  for_random_samples([](const Sample& x, int axis, Random& random) {
    const Sample a(with_length(x.shape, axis, 1), random);
    Shape shorter = x.shape;
    for (int i = 0; i < axis; ++i) shorter = shorter.erase(0);
    if (shorter.rank() > 2) shorter[-2] = 1;
    const Sample b(shorter, random);
    check_each("subtract", a.tensor - b.tensor, x.shape, [&](const Position& at) { return a.at(at) - b.at(at); });
    check_each("broadcast_to", broadcast_to(b.tensor, x.shape), x.shape, [&](const Position& at) { return b.at(at); });
  });
}

TEST_CASE("reductions cover the right elements") {
  for_random_samples([](const Sample& x, int axis, Random& /*random*/) {
    const auto check = [&](const char* op, const Tensor& actual, double (*reduce)(const std::vector<double>&)) {
      check_each(op, actual, x.shape.erase(axis), [&](Position at) {
        std::vector<double> line;
        for (at.insert(at.begin() + axis, 0); at[axis] < x.shape[axis]; ++at[axis]) line.push_back(x.at(at));
        return reduce(line);
      });
    };
    check("sum", sum(x.tensor, axis), [](const auto& line) { return std::reduce(line.begin(), line.end()); });
    check("max", max(x.tensor, axis), [](const auto& line) { return std::ranges::max(line); });
    check("min", min(x.tensor, axis), [](const auto& line) { return std::ranges::min(line); });
    check("argmax", argmax(x.tensor, axis),
          [](const auto& line) { return static_cast<double>(std::ranges::max_element(line) - line.begin()); });
  });
}

}  // namespace oribi::testing
