#include "oribi/nn.hpp"
#include "oribi/ops.hpp"
#include "support/testing.hpp"

namespace oribi::testing {

TEST_CASE("shapes that do not fit name the op and the shapes") {
  const Tensor a = ones({2, 3});
  const Tensor b = ones({4, 5});
  check_error([&] { a + b; }, {"add", "(2, 3)", "(4, 5)"});
  check_error([&] { where(a, b, 0); }, {"where", "(2, 3)", "(4, 5)"});
  check_error([&] { matmul(a, b); }, {"matmul", "(2, 3)", "(4, 5)"});
  check_error([&] { concatenate({a, b}); }, {"concatenate", "(2, 3)", "(4, 5)"});
  check_error([&] { broadcast_to(a, {3}); }, {"broadcast_to", "(2, 3)"});
  check_error([&] { reshape(a, {4, -1}); }, {"reshape", "(2, 3)"});
  check_error([&] { sum(a, 2); }, {"sum", "(2, 3)", "axis 2"});
  check_error([&] { sum(a, {1, -1}); }, {"sum", "twice"});
  check_error([&] { max(ones({2, 0}), 1); }, {"max", "(2, 0)"});
  check_error([&] { squeeze(a, 0); }, {"squeeze", "(2, 3)"});
  check_error([&] { transpose(a, {0, 0}); }, {"transpose", "(2, 3)"});
  check_error([&] { pad(a, {{1, 1}}); }, {"pad", "(2, 3)"});
  check_error([&] { batch_norm_training(a, ones({2}), ones({3})); }, {"batch_norm", "(2, 3)"});
  check_error([] { softmax_cross_entropy(zeros({2, 1}), zeros({2, 1}, DType::int32)); }, {"labels of shape (2)"});
  check_error([&] { softmax_cross_entropy(a, zeros({3}, DType::int32)); }, {"softmax_cross_entropy", "(2, 3)"});
}

TEST_CASE("windows that do not fit say why") {
  const Tensor images = ones({1, 4, 4, 3});
  const Tensor kernel = ones({3, 3, 3, 8});
  check_error([&] { conv2d(images, ones({3, 3, 2, 8})); }, {"conv2d", "3 channels", "(3, 3, 2, 8)"});
  check_error([&] { conv2d(images[0], kernel); }, {"conv2d", "(4, 4, 3)"});
  check_error([&] { conv2d(images, kernel[0]); }, {"conv2d", "(3, 3, 8)"});
  check_error([&] { conv2d(images, kernel, {.dilation_rate = 2}); }, {"conv2d", "does not fit"});
  check_error([&] { conv2d(images, kernel, {.strides = 0}); }, {"conv2d", "strides"});
  check_error([&] { conv2d(images, kernel, {.padding = "full"}); }, {"full", "valid", "same"});
  check_error([&] { max_pool(images, 5); }, {"max_pool", "does not fit"});
  check_error([&] { average_pool(images, 0); }, {"average_pool", "window"});
}

TEST_CASE("values out of range are named") {
  const Tensor x = ones({2, 3}).to(default_device());
  const Tensor labels({2}, {0, 3}, DType::int32);
  check_error([&] { softmax_cross_entropy(x, labels); }, {"label 3", "[0, 3)"});
  check_error([&] { take(x, labels); }, {"index 3", "[0, 2)"});
  check_error([&] { one_hot(labels, 3); }, {"label 3", "[0, 3)"});
  check_error([&] { dropout(x, 1, SeedGenerator(1)); }, {"dropout", "rate"});
  check_error([&] { slice(x, 0, 0, 2, 0); }, {"slice", "step"});
}

TEST_CASE("empty tensors pass through") {
  const Device device = default_device();
  check_values(sum(ones({0, 3}).to(device), 0), {0, 0, 0});
  check_values(matmul(ones({2, 0}).to(device), ones({0, 1})), {0, 0});
  CHECK(conv2d(ones({0, 4, 4, 3}).to(device), ones({3, 3, 3, 8})).shape() == Shape{0, 2, 2, 8});
}

}  // namespace oribi::testing
