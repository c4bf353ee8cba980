// Expected values are those of Keras's timeseries_dataset_from_array and pad_sequences.
#include <numeric>

#include "oribi/datasets.hpp"
#include "oribi/ops.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

Tensor steps_from(std::int32_t first, std::int64_t count) {
  Tensor steps = empty({count}, DType::int32, Device());
  std::iota(steps.data<std::int32_t>(), steps.data<std::int32_t>() + count, first);
  return steps;
}

std::vector<std::int32_t> listed(const Tensor& values) {
  const auto* const first = values.data<const std::int32_t>();
  return {first, first + values.size()};
}

}  // namespace

TEST_CASE("windows over a series go by stride and rate, each with the target of its first step") {
  const Tensor series = steps_from(0, 12);
  const Sample all =
      datasets::timeseries(series, series + 100, 3, {.sequence_stride = 3, .sampling_rate = 2}).tensors();
  CHECK(all.x.shape() == Shape{3, 3});
  CHECK(listed(all.x) == std::vector{0, 2, 4, 3, 5, 7, 6, 8, 10});
  CHECK(listed(all.y) == std::vector{100, 103, 106});

  const Dataset next = datasets::timeseries(reshape(series, {6, 2}), series.rows(0, 3), 2);
  CHECK(next.size() == 3);
  CHECK(listed(next.get(2).x) == std::vector{4, 5, 6, 7});
  const Dataset whole = datasets::timeseries(series, {}, 12);
  CHECK(whole.size() == 1);
  CHECK_FALSE(whole.get(0).y.defined());

  check_error([&] { datasets::timeseries(series, {}, 7, {.sampling_rate = 2}); }, {"7 steps", "does not fit", "(12"});
  check_error([&] { datasets::timeseries(series, {}, 2, {.sequence_stride = 0}); }, {"sequence_stride", "0"});
  check_error([&] { datasets::timeseries(series, series[0], 2); }, {"targets"});
}

TEST_CASE("sequences are padded and cut at either end") {
  const std::vector sequences{steps_from(1, 1), steps_from(2, 0), steps_from(4, 3)};
  CHECK(listed(datasets::pad_sequences(sequences)) == std::vector{0, 0, 1, 0, 0, 0, 4, 5, 6});
  CHECK(listed(datasets::pad_sequences(sequences, {.maxlen = 2})) == std::vector{0, 1, 0, 0, 5, 6});
  CHECK(
      listed(datasets::pad_sequences(sequences, {.maxlen = 2, .padding = "post", .truncating = "post", .value = -1})) ==
      std::vector{1, -1, -1, -1, 4, 5});
  CHECK(datasets::pad_sequences({ones({2, 5}), ones({4, 5})}).shape() == Shape{2, 4, 5});

  check_error([] { datasets::pad_sequences({ones({2, 5}), ones({4, 3})}); }, {"sequence 1", "(4, 3)", "(2, 5)"});
  check_error([&] { datasets::pad_sequences(sequences, {.padding = "left"}); }, {"padding", "left", "pre", "post"});
  CHECK(listed(datasets::pad_sequences({steps_from(1, 0), steps_from(1, 0)}, {.maxlen = 2})) ==
        std::vector{0, 0, 0, 0});
  check_error([] { datasets::pad_sequences({ones({})}, {.maxlen = 2}); }, {"sequence 0", "no axis of steps"});
  check_error([] { datasets::pad_sequences({}); }, {"none of the 0"});
}

}  // namespace oribi::testing
