// Fused kernels whose results, or whose state, lie where something else is still needed.
#include "oribi/graph.hpp"
#include "oribi/nn.hpp"
#include "oribi/ops.hpp"
#include "support/testing.hpp"

namespace oribi::testing {

TEST_CASE("a copy of a product is not what its epilogue makes of it") {
  const Tensor x({2, 2}, {1, 2, 3, 4});
  const auto function = [](const std::vector<Tensor>& given) {
    const Tensor product = matmul(given[0], given[0]);
    return std::vector{product * 2, product.clone(), -product, product.clone()};
  };
  const std::vector<Tensor> results = trace(function, {x})({x});
  check_values(results[0], {14, 20, 30, 44});
  check_values(results[1], {7, 10, 15, 22});
  check_values(results[2], {-7, -10, -15, -22});
  check_values(results[3], {7, 10, 15, 22});
}

TEST_CASE("a moving average beside a long sum moves once") {
  const Tensor average = zeros({3}, DType::float32, default_device());
  const std::vector<Tensor> inputs{ones({100000, 3}), Tensor({3}, {2, 4, 8})};
  const auto function = [&](const std::vector<Tensor>& x) {
    const Tensor total = sum(x[0] * x[1], 0);
    update_moving_average(average, x[1], 0.5);
    return std::vector{total};
  };
  check_values(trace(function, inputs)(inputs)[0], {2e5, 4e5, 8e5});
  check_values(average, {1, 2, 4});
}

}  // namespace oribi::testing
