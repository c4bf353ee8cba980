#include "support/allocations.h"
#include "training/models.hpp"

namespace oribi::testing {

TEST_CASE("four times the layers take about four times the allocations to build and fit") {
  const auto allocations_for = [](int blocks) {
    const std::int64_t before = allocations_so_far();
    Sequential model{Input({2})};
    for (int i = 0; i < blocks; ++i) {
      model.add(Dense(2));
      model.add(BatchNormalization());
      model.add(Activation("relu"));
      model.add(Dropout(0.1));
    }
    CHECK(model.layers().back()->name() == "dropout_" + std::to_string(blocks - 1));
    model.compile({.optimizer = "adam", .loss = "mse"});
    model.fit(ones({4, 2}), ones({4, 2}), {.verbose = 0});
    return allocations_so_far() - before;
  };
  // What a GPU's driver allocates is its own business.
  const std::int64_t few = allocations_for(25);
  const std::int64_t many = allocations_for(100);
  if (default_device().is_cpu()) CHECK(many < 5 * few);
}

}  // namespace oribi::testing
