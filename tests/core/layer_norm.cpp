#include "finite_differences.hpp"
#include "kernel_count.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::testing {
namespace {

TEST_CASE("layer_norm normalizes over the axes that gamma spans") {
  const Tensor x = Tensor({2, 2}, {1, 5, 3, 11}).to(default_device());
  check_values(layer_norm(x, Tensor({2}, {1, 2}), Tensor({2}, {0, 10}), 0), {-1, 12, -1, 12});
  check_values(layer_norm(x, Tensor({2, 1}, {1, 2}), Tensor({2, 1}, {0, 10}), 0), {-1, -1, 12, 12});
  check_values(layer_norm(x, ones({2, 2}), zeros({2, 2}), 2), {-1, 0, -0.5, 1.5});
  check_values(layer_norm(x, ones({1}), full({1}, 3)), {3, 3, 3, 3});
  check_values(layer_norm(x + 1e6, ones({2}), zeros({2}), 0), {-1, 1, -1, 1});
  check_error([&] { layer_norm(x, ones({2}), ones({1})); }, {"layer_norm", "(2)", "(1)"});
  check_error([&] { layer_norm(x, ones({3}), ones({3})); }, {"layer_norm", "(3)"});
  check_error([&] { layer_norm(x, ones({2}), ones({2}), -1); }, {"epsilon"});
}

TEST_CASE("the derivatives of layer_norm agree with finite differences") {
  for (const Shape& shape : {Shape{5}, Shape{4, 1}, Shape{4, 5}, Shape{3, 1, 5}, Shape{1}}) {
    INFO(shape);
    check_derivatives({3, 3, 4, 5}, [&](const Tensor& all) {
      const auto weight = [&](int row) { return reshape(reshape(all[row], {-1}).rows(0, shape.size()), shape); };
      return layer_norm(all[0], weight(1), weight(2), 0.1);
    });
  }
}

TEST_CASE("LayerNormalization is one op, of one kernel forward and two backward") {
  for (const Shape& shape : {Shape{32, 64}, Shape{7, 13, 33}, Shape{8, 64, 768}}) {
    INFO(shape);
    LayerNormalization layer;
    const Tensor x = ones(shape).set_requires_grad();
    const Graph forward = trace([&](const std::vector<Tensor>& in) { return std::vector{layer(in[0])}; }, {x});
    const Graph both = trace(
        [&](const std::vector<Tensor>& in) {
          const Tensor y = layer(in[0]);
          std::vector<Tensor> results = gradients(y, {in[0], layer.weights()[0], layer.weights()[1]}, in[1]);
          results.push_back(y);
          return results;
        },
        {x, ones(shape)});
    INFO(both.to_string(), detail::join(both.kernels()));
    CHECK(both.to_string().find("layer_norm[") != std::string::npos);
    CHECK(kernel_count(forward) == 1);
    // Without atomics, a sum that work-groups share ends in a second kernel of the same name.
    const std::vector<std::string> names = both.kernels();
    const bool shares_sum = is_opencl() && std::ranges::adjacent_find(names) != names.end();
    CHECK(kernel_count(both) == (shares_sum ? 4 : 3));
  }
}

}  // namespace
}  // namespace oribi::testing
