// Rows whose function is itself a gradient, so that the harness checks second derivatives.
#include "harness.hpp"
#include "oribi/autograd.hpp"
#include "oribi/nn.hpp"
#include "oribi/ops.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

/// The gradients of sum(sin(function)) by all arguments that have one, in one row.
Row slopes_of(const std::string& name, const std::vector<Argument>& arguments, const RowFunction& function) {
  const auto slopes = [=](Arguments x) {
    std::vector<Tensor> sources;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (!arguments[i].has_gradient) continue;
      if (!x[i].requires_grad()) x.tensors[i] = stop_gradient(x[i]).set_requires_grad();
      sources.push_back(x[i]);
    }
    std::vector<Tensor> parts = gradients(sum(sin(function(x))), sources);
    for (Tensor& part : parts) part = reshape(part, {-1});
    return concatenate(parts);
  };
  return {"slopes of " + name, arguments, slopes};
}

}  // namespace

TEST_CASE("rows: second derivatives") {
  const Argument images{{2, 7, 6, 4}, -1, 1};
  const Argument channels{{4}, 0.5, 1.5};
  const auto kernel = [](std::int64_t depth, std::int64_t filters) {
    return Argument{{3, 2, depth, filters}, -0.4, 0.4};
  };
  check_rows({
      slopes_of("conv2d", {images, kernel(4, 3)}, OF_X(conv2d(x[0], x[1]))),
      slopes_of("a strided conv2d", {images, kernel(4, 5)},
                OF_X(conv2d(x[0], x[1], {.strides = 2, .padding = "same"}))),
      slopes_of("a grouped conv2d", {images, kernel(2, 6)}, OF_X(conv2d(x[0], x[1], {.padding = "same"}))),
      slopes_of("conv2d_transpose", {images, kernel(3, 4)}, OF_X(conv2d_transpose(x[0], x[1], {.strides = 2}))),
      slopes_of("max_pool", {images}, OF_X(max_pool(relu(x[0]), 2))),
      slopes_of("overlapping max pools", {images}, OF_X(max_pool(x[0], {3, 4}, {.strides = 2, .padding = "same"}))),
      slopes_of("average_pool", {images}, OF_X(average_pool(x[0], 3, {.strides = 2, .padding = "same"}))),
      slopes_of("batch_norm in training", {images, channels, channels},
                OF_X(batch_norm_training(x[0], x[1], x[2], 1e-3).output)),
      slopes_of("batch_norm", {images, constant({4}), constant({4}, 0.5, 2), channels, channels},
                OF_X(batch_norm(x[0], x[1], x[2], x[3], x[4], 1e-3))),
      slopes_of("take", {{{5, 3}}, indices({9}, 5)}, OF_X(take(x[0], x[1]))),
      slopes_of("cross-entropy", {{{7, 5}}, indices({7}, 5)}, OF_X(softmax_cross_entropy(x[0], x[1]))),
      slopes_of("cross-entropy with targets", {{{7, 5}}, {{7, 5}, 0, 0.4}}, OF_X(softmax_cross_entropy(x[0], x[1]))),
      slopes_of("dropout", {{{5, 9}}}, OF_X(dropout(relu(x[0]), 0.25, x.generator))),
      slopes_of("a dense layer", {{{7, 5}, -1, 1}, {{5, 3}, -1, 1}, {{3}}}, OF_X(tanh(matmul(x[0], x[1]) + x[2]))),
      slopes_of("moves", {{{3, 1, 5}}}, OF_X(pad(transpose(broadcast_to(x[0], {3, 4, 5})), {{1, 0}, {0, 2}, {0, 0}}))),
  });
}

}  // namespace oribi::testing
