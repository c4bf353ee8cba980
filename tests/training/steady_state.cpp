#include "support/allocations.h"
#include "training/graph_models.hpp"

namespace oribi::testing {
namespace {

class AllocationsInEpochs : public Callback {
 public:
  struct Counts {
    std::int64_t heap, device, bytes_in_use, bytes_reserved;
  };

  void on_epoch_begin(Model& /*model*/, std::int64_t /*epoch*/) override { start_ = now(); }
  void on_epoch_end(Model& /*model*/, const EpochReport& /*report*/) override {
    const Counts end = now();
    epochs.push_back({end.heap - start_.heap, end.device - start_.device, end.bytes_in_use, end.bytes_reserved});
  }

  std::vector<Counts> epochs;

 private:
  static Counts now() {
    const MemoryStats memory = default_device().memory();
    return {allocations_of_all_threads(), memory.allocations, memory.bytes_in_use, memory.bytes_reserved};
  }

  Counts start_{};
};

std::vector<AllocationsInEpochs::Counts> counts_for(const Dataset& data, bool run_eagerly = false) {
  AllocationsInEpochs counter;
  small_convnet(run_eagerly)
      .fit(data, {.batch_size = 4, .epochs = 4, .verbose = 0, .callbacks = {counter}, .validation_data = data});
  return counter.epochs;
}

TEST_CASE("an epoch of ten times the steps allocates no more") {
  const auto few = counts_for(small_images(21));
  const auto many = counts_for(small_images(201));
  CHECK(many[2].device == few[2].device);
  CHECK(few[0].heap > few[2].heap);
  // What a GPU's driver allocates is its own business.
  if (default_device().is_cpu()) CHECK(many[2].heap == few[2].heap);
}

TEST_CASE("predict_into allocates nothing for shapes that it has seen") {
  const Sequential stack = small_convnet();
  const Tensor images = small_images(64).tensors().x;
  const Tensor image = images[0];
  const Tensor scores = empty({64, 3});
  const Tensor score = scores[0];
  const Model graph = tangle();
  const Sample x = tangle_data().tensors();
  const Tensor kinds = empty({11, 3});
  const Tensor sizes = empty({11, 2});
  const auto predict = [&] {
    stack.predict_into(images, scores);
    stack.predict_into(image, score);
    graph.predict_into({x.x, x.more_x[0], x.more_x[1]}, {kinds, sizes});
  };
  predict();
  const std::int64_t on_device = default_device().memory().allocations;
  const std::int64_t on_heap = allocations_of_all_threads();
  for (int call = 0; call < 10; ++call) predict();
  const std::int64_t added = allocations_of_all_threads() - on_heap;
  if (default_device().is_cpu()) CHECK(added == 0);
  CHECK(default_device().memory().allocations == on_device);
  check_close(flattened({kinds, sizes}), keras_graph_result("tangle/predictions"));
}

TEST_CASE("predict_into allocates nothing for growing batch sizes that it has seen, or for weights behind a pointer") {
  const Sequential model = small_convnet();
  const Tensor images = small_images(32).tensors().x;
  std::vector<std::pair<Tensor, Tensor>> calls;
  for (std::int64_t rows = 1; rows <= 32; ++rows) calls.emplace_back(images.rows(0, rows), empty({rows, 3}));
  const auto check_second_round = [&] {
    for (const auto& [x, y] : calls) model.predict_into(x, y);
    const std::int64_t on_device = default_device().memory().allocations;
    const std::int64_t on_heap = allocations_of_all_threads();
    for (const auto& [x, y] : calls) model.predict_into(x, y);
    const std::int64_t added = allocations_of_all_threads() - on_heap;
    if (default_device().is_cpu()) CHECK(added == 0);
    CHECK(default_device().memory().allocations == on_device);
  };
  check_second_round();
  if (!default_device().is_cpu()) return;
  for (const Tensor& weight : model.weights()) weight.raw_data();
  check_second_round();
}

TEST_CASE("memory is flat over epochs, and comes back when the model goes") {
  const Dataset data = small_images(21);
  const std::int64_t before = default_device().memory().bytes_in_use;
  for (const auto& counts : {counts_for(data), counts_for(streamed(data, 1)), counts_for(data, true)}) {
    CHECK(counts[3].bytes_in_use == counts[1].bytes_in_use);
    CHECK(counts[3].bytes_reserved == counts[1].bytes_reserved);
  }
  CHECK(default_device().memory().bytes_in_use == before);
}

}  // namespace
}  // namespace oribi::testing
