// What the recipe of examples/cifar10_record needs.
#include <oribi/oribi.hpp>

#include "support/testing.hpp"

namespace oribi::testing {
namespace {

TEST_CASE("a Dirac kernel passes its channels on, and draws the other filters") {
  const Tensor x = Random(1).uniform_tensor({2, 5, 4, 3});
  for (const Shape& shape : {Shape{3, 3, 3, 5}, Shape{2, 5, 3, 5}}) {
    const Tensor y = conv2d(x, initializers::Dirac("zeros")(shape), {.padding = "same"});
    check_close(y, concatenate({x, zeros({2, 5, 4, 2})}, -1));
    check_close(slice(initializers::Dirac("ones")(shape), -1, 3, 5), ones(shape.erase(3).insert(3, 2)));
  }
  CHECK_THROWS_WITH(initializers::Dirac()({3, 3}), doctest::Contains("needs a convolution's kernel"));
}

TEST_CASE("a whitening kernel leaves features of unit variance that do not correlate") {
  const Tensor noise = Random(2).normal_tensor({6, 9, 8, 2});
  const Tensor images = slice(noise, 1, 1, 9) * 3 + flip(slice(noise, 1, 0, 8), 3);
  const Initializer whitening = initializers::Whitening(images, 1e-9);
  const Tensor features = reshape(conv2d(images, whitening({2, 3, 2, 24})), {-1, 24});
  const Tensor same = one_hot(arange(12), 12);
  const Tensor row = concatenate({same, -same}, 1);
  const Tensor moments = matmul(transpose(features), features) / static_cast<double>(features.shape()[0]);
  CHECK(max(abs(moments - concatenate({row, -row}))).item() < 1e-4);
  CHECK_THROWS_WITH(whitening({2, 2, 2, 17}), doctest::Contains("gives up to 16 filters"));
  CHECK_THROWS_WITH(whitening({2, 2, 3, 4}), doctest::Contains("have no patches"));
}

TEST_CASE("views are mirrored, and shifted both ways along the diagonal") {
  const Tensor image = reshape(arange(9, DType::float32), {1, 3, 3, 1});
  const auto corner = [](const Tensor& x) { return slice(reshape(square(x), {1, 9}), 1, 0, 1); };
  // The first pixel is 0 as it is, and 4 after either shift. Mirrored, it is 2, 4 and 4.
  check_values(mean_over_views(corner, image, {.mirror = false}), {8});
  check_values(mean_over_views(corner, image, {.shift = 0}), {2});
  check_values(mean_over_views(corner, image), {9});
  CHECK_THROWS_WITH(mean_over_views(corner, image, {.shift = 3}), doctest::Contains("cannot shift"));
}

TEST_CASE("Muon can take a kernel as a matrix with a column for each filter") {
  const Tensor gradient = Random(3).normal_tensor({3, 2, 2, 5}).to(default_device());
  const auto moved = [&](const Shape& shape) {
    const Tensor weight = zeros(shape, DType::float32, default_device());
    Muon({.exclude_embeddings = false, .flatten_kernels = true}).apply_gradients({reshape(gradient, shape)}, {weight});
    return reshape(weight, {-1});
  };
  check_close(moved({3, 2, 2, 5}), moved({12, 5}));
}

TEST_CASE("compiling ahead changes no weight") {
  const auto trained = [](bool compile_ahead) {
    set_random_seed(4);
    Sequential model{Input({3}), Dropout(0.5), Dense(2), BatchNormalization()};
    model.compile({.optimizer = "adam", .loss = "mse"});
    model.fit(Random(5).normal_tensor({11, 3}), ones({11, 2}),
              {.batch_size = 4, .verbose = 0, .compile_ahead = compile_ahead});
    return model.get_weights();
  };
  CHECK(same_bits(trained(true), trained(false)));
}

}  // namespace
}  // namespace oribi::testing
