// Which stored weight goes to which of a model's, whatever the file's format.
#include "oribi/detail/weight_order.hpp"
#include "oribi/layers.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

using Order = std::vector<std::size_t>;

Dense kernel_only(const std::string& name = "", std::int64_t units = 2) {
  return Dense(units, {.use_bias = false, .name = name});
}

/// For a file that holds kernels of these layers, 2 by 2 unless `units` says otherwise.
Order paired(const Model& model, const std::vector<std::string>& layers, const std::vector<std::int64_t>& units = {}) {
  std::vector<std::vector<Tensor>> own;
  std::vector<detail::StoredWeights> stored;
  for (const Tensor& weight : model.weights()) own.emplace_back(1, weight);
  stored.reserve(layers.size());
  for (std::size_t i = 0; i < layers.size(); ++i)
    stored.push_back({layers[i], "kernel", {Shape{2, units.empty() ? 2 : units[i]}}});
  return detail::pair_weights(model, own, stored);
}

TEST_CASE("pairing: given names decide, and automatic or unshared ones leave the order") {
  const Sequential named{Input({2}), kernel_only(), kernel_only("a"), kernel_only("b"), kernel_only()};
  CHECK(paired(named, {"dense_7", "b", "a", "dense_8"}) == Order{0, 2, 1, 3});
  CHECK(paired(named, {"dense_1", "x", "y", "dense"}) == Order{0, 1, 2, 3});
  CHECK(paired(named, {"", "", "", ""}) == Order{0, 1, 2, 3});
  check_error([&] { paired(named, {"dense", "b", "c", "dense_1"}); }, {"'c'", "'a'", "another order"});
  check_error([&] { paired(named, {"a", "a", "b", "dense"}); }, {"different weights", "a"});

  const Sequential nested{Input({2}), Sequential({kernel_only(), kernel_only()}, {.name = "encoder"}),
                          Sequential({kernel_only()}, {.name = "decoder"})};
  CHECK(paired(nested, {"decoder/dense", "encoder/dense_1", "encoder/dense_2"}) == Order{1, 2, 0});
  CHECK(paired(nested, {"dense", "dense_1", "dense_2"}) == Order{0, 1, 2});
}

TEST_CASE("pairing: numbers count only among layers that lie side by side") {
  const Symbolic x = Input({2});
  const Model twins(x, {kernel_only()(x), kernel_only()(x)});
  CHECK(paired(twins, {"dense_9", "dense_10"}) == Order{0, 1});
  check_error([&] { paired(twins, {"dense_1", "dense"}); }, {"'dense'", "'dense_1'", "by their numbers"});

  const Model unlike(x, {kernel_only()(x), kernel_only("", 3)(x)});
  CHECK(paired(unlike, {"dense_4", "dense_3"}, {3, 2}) == Order{1, 0});

  const Symbolic trunk = kernel_only()(kernel_only()(x));
  const Model heads(x, {kernel_only("left")(trunk), kernel_only("right")(trunk)});
  CHECK(paired(heads, {"dense_3", "dense_4", "right", "left"}) == Order{0, 1, 3, 2});

  const Model branches(x, {kernel_only("left")(kernel_only()(x)), kernel_only("right")(kernel_only()(x))});
  check_error([&] { paired(branches, {"dense", "dense_1", "right", "left"}); }, {"nothing tells 'dense' from"});
}

}  // namespace
}  // namespace oribi::testing
