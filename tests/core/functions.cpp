#include "finite_differences.hpp"
#include "kernel_count.hpp"

namespace oribi::testing {
namespace {

TEST_CASE("the square of integers keeps their type, and their root is a float") {
  const Tensor x = Tensor({2}, {4, 40000}, DType::int32).to(default_device());
  CHECK(square(x).dtype() == DType::int32);
  check_values(square(x), {16, 1600000000}, 0);
  CHECK(sqrt(x).dtype() == DType::float32);
}

TEST_CASE("log1p keeps the digits of small values, has derivatives, and fuses") {
  const Tensor x = Tensor({4}, {1e-10, -0.5, 0, 3}).to(default_device());
  check_values(log1p(x) * Tensor({4}, {1e10, 1, 1, 1}), {1, -0.6931472, 0, 1.3862944});
  check_derivatives({3, 7}, [](const Tensor& y) { return log1p(y / 3); });
  CHECK(kernel_count(trace([](const auto& in) { return std::vector{exp(log1p(in[0] * 2))}; }, {x})) == 1);
}

TEST_CASE("gelu is one op in a trace, has derivatives, and fuses") {
  const Tensor x = Tensor({4}, {-1, 0, 0.5, 2}).to(default_device());
  check_values(activate(x, "gelu"), {-0.1586553, 0, 0.3457312, 1.9544997});
  check_derivatives({3, 7}, [](const Tensor& y) { return activate(y, "gelu"); });
  const Graph graph = trace([](const auto& in) { return std::vector{exp(activate(in[0] * 2, "gelu"))}; }, {x});
  CHECK(graph.to_string().find("= gelu(") != std::string::npos);
  CHECK(kernel_count(graph) == 1);
}

}  // namespace
}  // namespace oribi::testing
