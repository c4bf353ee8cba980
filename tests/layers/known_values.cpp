// What the table of layers cannot show: values worked by hand, `adapt`, and the ops that common layers come to.
#include <algorithm>
#include <cmath>

#include "oribi/oribi.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

std::string traced_ops(const AnyLayer& layer, const Shape& shape) {
  return trace([&](const std::vector<Tensor>& x) { return std::vector{layer(x[0])}; }, {zeros(shape)}).to_string();
}

TEST_CASE("bilinear resizing puts pixel centres at halves") {
  const Tensor row({1, 1, 2, 1}, {0, 100});
  check_values(Resizing(1, 4)(row), {0, 25, 75, 100});
  check_values(UpSampling2D({1, 2}, {.interpolation = "bilinear"})(row), {0, 25, 75, 100});
}

TEST_CASE("margins are written as in Keras") {
  const Tensor pixel = ones({1, 1, 1, 1});
  CHECK(ZeroPadding2D(2)(pixel).shape() == Shape{1, 5, 5, 1});
  CHECK(ZeroPadding2D({1, 2})(pixel).shape() == Shape{1, 3, 5, 1});
  check_close(ZeroPadding2D({{0, 1}, {2, 0}})(pixel), Tensor({1, 2, 3, 1}, {0, 0, 1, 0, 0, 0}));
}

TEST_CASE("Keras 2's hard sigmoid has a slope of a fifth") {
  check_values(Activation("keras2_hard_sigmoid")(Tensor({1, 5}, {-3, -1, 0, 2, 2.6})), {0, 0.3, 0.5, 0.9, 1});
}

TEST_CASE("every kind of ReLU lets NaN through") {
  const double nan = std::nan("");
  for (const AnyLayer& layer : {AnyLayer(ReLU()), AnyLayer(ReLU({.max_value = 6})), AnyLayer(ReLU({.max_value = 3})),
                                AnyLayer(ReLU({.threshold = 1})), AnyLayer(LeakyReLU(0)), AnyLayer(PReLU())}) {
    check_values(layer(Tensor({1, 3}, {nan, -1, 2})), {nan, 0, 2});
  }
}

TEST_CASE("plain layers record the ops that backends fuse, and no others") {
  const auto op_count = [](const AnyLayer& layer, const Shape& shape) {
    return std::ranges::count(traced_ops(layer, shape), '#');  // Each op's line ends with its layer.
  };
  CHECK(traced_ops(ReLU({.name = "a"}), {2, 3}) == traced_ops(Activation("relu", {.name = "a"}), {2, 3}));
  const auto plain = op_count(Conv2D(4, 3, {.activation = "relu"}), {2, 5, 5, 4});
  CHECK(plain == 3);
  CHECK(op_count(Conv1D(4, 3, {.activation = "relu"}), {2, 5, 4}) == plain);
  CHECK(op_count(DepthwiseConv2D(3, {.activation = "relu"}), {2, 5, 5, 4}) == plain);
  CHECK(op_count(Conv2DTranspose(4, 3, {.activation = "relu"}), {2, 5, 5, 4}) == plain);
  CHECK(op_count(UpSampling2D(), {2, 5, 5, 4}) == 1);
}

TEST_CASE("a softmax layer keeps its logits for the loss") {
  check_values(SparseCategoricalCrossentropy()(Tensor({1}, {1}), Softmax()(Tensor({1, 2}, {1000, 0}))), {1000});
}

TEST_CASE("adapt finds the mean and the biased variance") {
  const Tensor x({4, 2}, {1, 7, 3, 7, 5, 7, 7, 7});
  Normalization by_column;
  const Sequential model{Input({2}), by_column};
  by_column.adapt(x);
  check_values(model.weights()[0], {4, 7});
  check_values(model.weights()[1], {5, 0});
  check_values(model.predict(Tensor({1, 2}, {9, 7})), {std::sqrt(5.0), 0});

  Normalization overall({.axis = {}, .invert = true});
  overall.adapt(Dataset(cast(x, DType::uint8), zeros({4})).batch(3));
  check_values(overall(Tensor({1, 2}, {0, 1})), {5.5, 5.5 + std::sqrt(4.75)});
}

TEST_CASE("adapt merges batches of unequal size, far from zero") {
  const Tensor levels({3, 1}, {100000, 100001, 100005});
  Normalization layer({.axis = {}});
  layer.adapt(broadcast_to(levels, {3, 600000}));
  check_values(layer.weights()[0], {100002}, 1e-7);
  check_values(layer.weights()[1], {14.0 / 3});
}

TEST_CASE("an index outside an embedding is an error, or NaN in a trace") {
  Embedding layer(3, 1, {.embeddings_initializer = "ones"});
  const Tensor ids({1, 4}, {2.5, 3, -1, 0});
  check_error([&] { layer(ids); }, {"embedding", " 3 ", "[0, 3)"});
  const Graph graph = trace([&](const std::vector<Tensor>& x) { return std::vector{layer(x[0])}; }, {ids});
  check_values(graph({ids})[0], {1, std::nan(""), std::nan(""), 1});
  const Sequential model{Input({2}), layer};
  check_error([&] { model.predict(Tensor({1, 2}, {0, 3})); }, {"index 3", "[0, 3)"});
}

}  // namespace
}  // namespace oribi::testing
