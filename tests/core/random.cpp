#include <array>
#include <cmath>
#include <map>

#include "oribi/backend/random_bits.hpp"
#include "oribi/graph.hpp"
#include "oribi/nn.hpp"
#include "oribi/ops.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

/// Checks equally likely counts by Pearson's statistic, within five of its standard deviations either way.
void check_uniform(const std::vector<int>& counts) {
  double total = 0;
  for (const int count : counts) total += count;
  const double expected = total / static_cast<double>(counts.size());
  double statistic = 0;
  for (const int count : counts) statistic += (count - expected) * (count - expected) / expected;
  const auto freedom = static_cast<double>(counts.size() - 1);
  CHECK(std::abs(statistic - freedom) < 5 * std::sqrt(2 * freedom));
}

TEST_CASE("random numbers are pinned, so that a seed means the same run everywhere") {
  // SplitMix64's first output for seed 0, and the others by the same formulas in Python's integers.
  CHECK(backend::mix64(0x9E3779B97F4A7C15U) == 0xE220A8397B1DCDAFU);
  Random random(42);
  CHECK(random.bits() == 0x57E1FABA65107204U);
  CHECK(random.uniform() == 0.9557467261317436);
  CHECK(random.integer(-5, 1000) == 852);
  CHECK(random.normal() == doctest::Approx(-0.16552685403731882).epsilon(1e-12));
  CHECK(random.fork(3).permutation(8) == std::vector<std::int64_t>{2, 7, 0, 5, 6, 3, 1, 4});
  check_values(dropout(ones({12}), 0.5, SeedGenerator(42)), {0, 0, 0, 2, 0, 0, 0, 2, 0, 2, 2, 2}, 0);
}

TEST_CASE("set_random_seed fixes the streams that follow") {
  set_random_seed(5);
  const std::array first{Random().bits(), Random().bits()};
  set_random_seed(5);
  CHECK(std::array{Random().bits(), Random().bits()} == first);
  CHECK(first[0] != first[1]);
  set_random_seed(6);
  CHECK(Random().bits() != first[0]);
}

TEST_CASE("random_bits is uniform, and independent between neighbouring indices, rows and keys") {
  const std::uint64_t key = backend::derive_key(0, 0);
  using Neighbour = std::pair<std::uint64_t, std::uint32_t>;
  for (const auto& [other_key, distance] :
       {Neighbour{key, 1}, {key, 1024}, {backend::derive_key(0, 1), 0}, {backend::derive_key(1, 0), 0}}) {
    for (const unsigned shift : {0U, 14U, 28U}) {
      std::vector<int> pairs(256);
      for (std::uint32_t i = 0; i < 50000; ++i) {
        const std::uint32_t first = (backend::random_bits(key, i) >> shift) % 16;
        ++pairs[(16 * first) + ((backend::random_bits(other_key, i + distance) >> shift) % 16)];
      }
      check_uniform(pairs);
    }
  }
}

TEST_CASE("Random draws from the distributions that it names") {
  Random random(1);
  std::vector<int> cells(100);
  std::vector<int> quantiles(100);
  std::vector<int> forks(100);
  std::map<std::vector<std::int64_t>, int> orders;
  for (int i = 0; i < 24000; ++i) {
    ++cells.at((10 * (random.integer(-3, 7) + 3)) + static_cast<int>(random.uniform(0, 10)));
    ++quantiles.at(static_cast<int>(50 * std::erfc((random.normal(2, 3) - 2) / 3 / std::sqrt(2.0))));
    ++forks.at((10 * random.fork(i).integer(0, 10)) + random.fork(i + 1).integer(0, 10));
    ++orders[random.permutation(4)];
  }
  std::vector<int> order_counts;
  order_counts.reserve(orders.size());
  for (const auto& [order, count] : orders) order_counts.push_back(count);
  CHECK(orders.size() == 24);
  for (const auto& counts : {cells, quantiles, forks, order_counts}) check_uniform(counts);
  check_error([&] { random.integer(3, 3); }, {"[3, 3)"});
}

TEST_CASE("a replayed dropout draws new, independent masks, the same as an eager one") {
  const Tensor x = ones({40000}, DType::float32, default_device());
  const SeedGenerator traced(9);
  const SeedGenerator eager(9);
  const Graph graph =
      trace([&](const std::vector<Tensor>& in) { return std::vector{dropout(in[0], 0.25, traced)}; }, {x});
  const std::array masks{graph({x})[0], graph({x})[0]};
  for (const Tensor& mask : masks) {
    CHECK(same_bits(mask, dropout(x, 0.25, eager)));
    CHECK(std::abs(mean(equal(mask, 0)).item() - 0.25) < 0.011);
    check_values(max(mask), {4.0 / 3});
  }
  CHECK(std::abs(mean(equal(masks[0] + masks[1], 0)).item() - 0.0625) < 0.006);
}

}  // namespace
}  // namespace oribi::testing
