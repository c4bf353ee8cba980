#include "trials.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <limits>
#include <vector>

#include "oribi/autograd.hpp"
#include "oribi/backend/shared_library.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/graph.hpp"
#include "oribi/nn.hpp"
#include "oribi/ops.hpp"
#include "oribi/random.hpp"
#include "records.hpp"

namespace oribi::detail {
namespace {

/// Infinity if either holds a NaN.
double largest_difference(const Tensor& a, const Tensor& b) {
  const std::vector<double> first = a.values();
  const std::vector<double> second = b.values();
  double largest = 0;
  for (std::size_t i = 0; i < first.size(); ++i) {
    const double difference = std::abs(first[i] - second[i]);
    largest = std::isnan(difference) ? std::numeric_limits<double>::infinity() : std::max(largest, difference);
  }
  return largest;
}

void compare_with_float64(const Device& device, const std::string& what, const std::vector<Shape>& shapes,
                          const TensorFunction& function) {
  // The results are sums of a few hundred terms below 1, so float32 errs by about 1e-5.
  constexpr double tolerance = 1e-3;
  Random random(1);
  std::vector<Tensor> inputs;
  std::vector<Tensor> exact_inputs;
  for (const Shape& shape : shapes) {
    const Tensor values = random.uniform_tensor(shape, -1, 1);
    exact_inputs.push_back(cast(values, DType::float64));
    inputs.push_back(values.to(device));
  }
  const std::vector<Tensor> results = function(inputs);
  const std::vector<Tensor> exact = function(exact_inputs);
  double difference = 0;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results[i].device() != device) fail(what, " ran on ", results[i].device().name());
    difference = std::max(difference, largest_difference(results[i], exact[i]));
  }
  if (difference > tolerance) {
    fail(what, " is wrong: it differs from the CPU's in float64 by ", scientific_text(difference, 1),
         "; do not train on this device until another driver or library passes");
  }
  write_finding({.subject = device.name(),
                 .cause = text(what, " matches the CPU's in float64 within ", scientific_text(difference, 1))});
}

/// The quickest of up to three runs, as many as start within a second.
double least_seconds(const std::function<void()>& run) {
  double least = std::numeric_limits<double>::infinity();
  double total = 0;
  for (int runs = 0; runs < 3 && total < 1; ++runs) {
    const auto start = std::chrono::steady_clock::now();
    run();
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    least = std::min(least, seconds);
    total += seconds;
  }
  return least;
}

constexpr int product_side = 1000;
constexpr int product_depth = 10000;

std::vector<Tensor> large_factors() {
  Random random(1);
  return {random.uniform_tensor({product_side, product_depth}, -1, 1),
          random.uniform_tensor({product_depth, product_side}, -1, 1)};
}

Tensor product_by_blas(const std::string& blas_path, const std::vector<Tensor>& factors) {
  const backend::SharedLibrary blas({blas_path});
  void (*set_threads)(int) = nullptr;
  void (*multiply)(int, int, int, int, int, int, float, const float*, int, const float*, int, float, float*, int) =
      nullptr;
  blas.bind("openblas_set_num_threads", set_threads);
  blas.bind("cblas_sgemm", multiply);
  constexpr int row_major = 101;
  constexpr int as_stored = 111;
  const Tensor product = empty({product_side, product_side}, DType::float32, Device());
  set_threads(usable_cores());
  multiply(row_major, as_stored, as_stored, product_side, product_side, product_depth, 1, factors[0].data<float>(),
           product_depth, factors[1].data<float>(), product_side, 0, product.data<float>(), product_side);
  return product;
}

void time_graph(const std::string& test, const Device& device, const TensorFunction& function,
                std::vector<Tensor> inputs, int calls, const Tensor& expected) {
  for (Tensor& input : inputs) input = input.to(device);
  const Graph graph = trace(function, inputs, device);
  const Tensor result = graph(inputs).at(0);
  const double difference = largest_difference(result, expected);
  const double seconds = least_seconds([&] {
    for (int call = 0; call < calls; ++call) graph(inputs);
    device.synchronize();
  });
  write_record(RecordKind::timing, {test, result.device().name(), text(seconds), text(difference),
                                    text(graph.to_string(), "kernels: ", join(graph.kernels()))});
}

}  // namespace

void try_convolution(const Device& device, const std::string& what) {
  compare_with_float64(device, what, {{2, 12, 12, 8}, {3, 3, 8, 16}, {2, 12, 12, 16}}, [](std::vector<Tensor> inputs) {
    inputs[0].set_requires_grad(true);
    inputs[1].set_requires_grad(true);
    const Tensor output = conv2d(inputs[0], inputs[1], {.padding = "same"});
    std::vector<Tensor> results = gradients(output, {inputs[0], inputs[1]}, inputs[2]);
    results.push_back(output);
    return results;
  });
}

void try_product(const Device& device) {
  compare_with_float64(device, "a matrix product", {{2, 5, 7}, {2, 7, 3}},
                       [](const std::vector<Tensor>& inputs) { return std::vector{matmul(inputs[0], inputs[1])}; });
}

void time_blas(const std::string& blas_path) {
  const std::vector<Tensor> factors = large_factors();
  const double seconds = least_seconds([&] { product_by_blas(blas_path, factors); });
  write_record(RecordKind::timing, {"matmul", "OpenBLAS", text(seconds), "0", ""});
}

void time_device(const Device& device, const std::string& blas_path) {
  const std::vector<Tensor> factors = large_factors();
  time_graph(
      "matmul", device, [](const std::vector<Tensor>& inputs) { return std::vector{matmul(inputs[0], inputs[1])}; },
      factors, 1, blas_path.empty() ? matmul(factors[0], factors[1]) : product_by_blas(blas_path, factors));
  const Tensor values = Random(1).uniform_tensor({230400});
  time_graph(
      "exp", device, [](const std::vector<Tensor>& inputs) { return std::vector{exp(inputs[0])}; }, {values}, 1000,
      exp(values));
}

}  // namespace oribi::detail
