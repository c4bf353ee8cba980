#include <map>

#include "finite_differences.hpp"
#include "trace.hpp"

namespace oribi::testing {
namespace {

/// Of an array whose first two axes have this many steps.
using Cut = std::function<Tensor(const Tensor& x, std::int64_t t, std::int64_t steps)>;

std::map<std::string, Cut> cuts() {
  return {
      {"rows", [](const Tensor& x, std::int64_t t, std::int64_t /*steps*/) { return x[t]; }},
      {"rows backwards", [](const Tensor& x, std::int64_t t, std::int64_t steps) { return x[steps - 1 - t]; }},
      {"half of the rows, twice", [](const Tensor& x, std::int64_t t, std::int64_t /*steps*/) { return x[t / 2]; }},
      {"inner steps",
       [](const Tensor& x, std::int64_t t, std::int64_t /*steps*/) { return slice(x, 1, t + 1, t + 2); }},
      {"with gaps",
       [](const Tensor& x, std::int64_t t, std::int64_t /*steps*/) { return slice(x, 1, t / 2 * 2, t / 2 * 2 + 1); }},
      {"windows", [](const Tensor& x, std::int64_t t, std::int64_t /*steps*/) { return slice(x, 1, t, t + 3); }},
      {"strided", [](const Tensor& x, std::int64_t t, std::int64_t steps) { return slice(x, 1, t, steps, steps / 2); }},
      {"two axes", [](const Tensor& x, std::int64_t t, std::int64_t /*steps*/) { return slice(x, t % 2, t, t + 1); }},
  };
}

Tensor recur_over(const Tensor& x, const Cut& cut) {
  const std::int64_t steps = x.shape()[0];
  Tensor state = mean(x);
  for (std::int64_t t = 0; t < steps; ++t) state = sin(state + sum(sin(cut(x, t, steps))));
  return state;
}

TEST_CASE("the derivatives through many slices of a tensor agree with finite differences") {
  for (const auto& entry : cuts()) {
    INFO(entry.first);
    for (const std::int64_t steps : {3, 19})
      check_derivatives({steps, steps, 2}, [&](const Tensor& x) { return recur_over(x, entry.second); });
  }
}

TEST_CASE("the backward pass through T slices writes a few times their size, not T times") {
  for (const auto& entry : cuts()) {
    INFO(entry.first);
    const auto written_per_value = [&](std::int64_t steps) {
      const auto slope = [&](const std::vector<Tensor>& x) {
        x[0].set_requires_grad();
        return gradients(recur_over(x[0], entry.second), x);
      };
      std::int64_t written = 0;
      for (const auto& node : detail::trace_graph(slope, {{{steps, steps, 2}}}, Device()).nodes)
        written += node.outputs[0].size();
      return written / (steps * steps * 2);
    };
    CHECK(written_per_value(256) <= written_per_value(32) + 4);
  }
}

TEST_CASE("the gradients of overlapping rows do not pile up in memory") {
  const Tensor x = ones({300, 128}, DType::float32, default_device()).set_requires_grad();
  Tensor total = sum(x);
  std::int64_t most_bytes = 0;
  for (std::int64_t t = 1; t < 300; ++t) {
    const Tensor rows = x.rows(0, t);
    total = total + custom_gradient(sum(rows), rows, [&, t](const Tensor& dy) {
              most_bytes = std::max(most_bytes, x.device().memory().bytes_in_use);
              return std::vector{broadcast_to(dy, {t, 128})};
            });
  }
  const std::int64_t before = x.device().memory().bytes_in_use;
  CHECK(gradients(total, {x})[0].at({100, 5}) == 200);
  CHECK(most_bytes - before < 8 * x.byte_size());
}

}  // namespace
}  // namespace oribi::testing
