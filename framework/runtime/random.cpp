#include "oribi/random.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numbers>
#include <numeric>

#include "oribi/backend/dispatch.hpp"
#include "oribi/backend/random_bits.hpp"
#include "oribi/detail/text.hpp"
#include "random_seed.hpp"
#include "storage.hpp"
#include "tracer.hpp"

namespace oribi {
namespace {

std::atomic<std::uint64_t> global_seed{0};
std::atomic<std::uint64_t> streams_made{0};

template <class Draw>
Tensor draw_tensor(const Shape& shape, DType dtype, Draw draw) {
  if (!is_floating(dtype)) detail::fail("random tensors are float32 or float64, not ", dtype);
  Tensor tensor = empty(shape, dtype);
  backend::dispatch_float(detail::backend_type(dtype), [&]<class F>() {
    std::generate_n(static_cast<F*>(detail::overwrite(tensor)), tensor.size(), [&] { return static_cast<F>(draw()); });
  });
  return tensor;
}

}  // namespace

void set_random_seed(std::uint64_t seed) {
  global_seed = seed;
  streams_made = 0;
}

std::uint64_t detail::random_seed() { return global_seed; }

Random::Random() : seed_(backend::derive_key(global_seed, streams_made++)) {}

// The complement keeps a fork's seed apart from the numbers that this stream draws.
Random Random::fork(std::uint64_t index) const { return Random(backend::derive_key(~seed_, index)); }

std::uint64_t Random::bits() {
  if (detail::Tracer::current() != nullptr) {
    detail::fail("Random cannot be used in a trace, where every replay would repeat one draw; use a SeedGenerator");
  }
  return backend::derive_key(seed_, drawn_++);
}

double Random::uniform(double low, double high) {
  return low + (high - low) * (static_cast<double>(bits() >> 11U) * 0x1p-53);
}

std::int64_t Random::integer(std::int64_t low, std::int64_t high) {
  if (low >= high) detail::fail("there is no whole number in [", low, ", ", high, ")");
  const std::uint64_t range = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
  const std::uint64_t biased_below = (0 - range) % range;
  std::uint64_t drawn = bits();
  while (drawn < biased_below) drawn = bits();
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(low) + drawn % range);
}

double Random::normal(double mean, double stddev) {
  const double radius = std::sqrt(-2 * std::log(1 - uniform()));
  return mean + stddev * radius * std::cos(2 * std::numbers::pi * uniform());
}

double Random::truncated_normal(double mean, double stddev) {
  double drawn = normal();
  while (std::abs(drawn) > 2) drawn = normal();
  return mean + stddev * drawn;
}

std::vector<std::int64_t> Random::permutation(std::int64_t count) {
  if (count < 0) detail::fail("cannot permute ", count, " things");
  std::vector<std::int64_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (std::int64_t last = count - 1; last > 0; --last) std::swap(order[last], order[integer(0, last + 1)]);
  return order;
}

Tensor Random::uniform_tensor(const Shape& shape, double low, double high, DType dtype) {
  return draw_tensor(shape, dtype, [&] { return uniform(low, high); });
}

Tensor Random::normal_tensor(const Shape& shape, double mean, double stddev, DType dtype) {
  return draw_tensor(shape, dtype, [&] { return normal(mean, stddev); });
}

SeedGenerator::SeedGenerator(std::optional<std::uint64_t> seed, const Device& device) {
  const auto first = static_cast<std::int64_t>(seed ? *seed : Random().bits());
  state_ = Tensor({2}, std::vector<std::int64_t>{first, 0}).to(device);
}

SeedGenerator::SeedGenerator(Tensor state) : state_(std::move(state)) {
  if (state_.dtype() != DType::int64 || state_.shape() != Shape{2}) {
    detail::fail("a SeedGenerator's state is int64(2), not ", state_.dtype(), state_.shape());
  }
}

}  // namespace oribi
