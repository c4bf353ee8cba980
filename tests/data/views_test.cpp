#include <algorithm>
#include <atomic>
#include <set>

#include "helpers.hpp"
#include "loader.hpp"
#include "oribi/augmentation.hpp"

namespace oribi::testing {
namespace {

std::vector<double> order_of(const Epoch& epoch) {
  std::vector<double> order;
  for (const Sample& batch : epoch) {
    for (const double value : batch.x.values()) order.push_back(value);
  }
  return order;
}

Transform random_number() {
  return augment::random_function([](const Tensor& /*x*/, Random& random) { return Tensor({1}, {random.uniform()}); });
}

Dataset counted(const Dataset& data, std::atomic<int>& reads) {
  return data.map([&reads](const Sample& sample) {
    ++reads;
    return sample;
  });
}

TEST_CASE("views select the right samples and keep names") {
  const Dataset data = numbered(10).with_name("ten").with_class_names({"a", "b"}).batch(4);
  check_values(data.take(3).tensors().x, {0, 1, 2});
  check_values(data.skip(8).tensors().y, {80, 90});
  check_values(data.skip(2).select({5, 0, 5, 1}).skip(1).tensors().x, {2, 7, 3});
  CHECK(data.take(99).size() == 10);
  CHECK(data.skip(99).tensors().x.shape() == Shape{0, 1});
  const auto [first, rest] = data.split(0.25);
  CHECK(first.size() == 7);
  check_values(rest.tensors().x, {7, 8, 9});
  CHECK(rest.name() == "ten");
  CHECK(rest.class_names().size() == 2);
  CHECK(rest.batch_size() == 4);
}

TEST_CASE("shuffle is a permutation that its seed fixes, and keeps x with y") {
  const Sample all = numbered(50).shuffle(1).tensors();
  const std::vector<double> order = all.x.values();
  CHECK(std::set(order.begin(), order.end()).size() == 50);
  CHECK_FALSE(std::ranges::is_sorted(order));
  for (int i = 0; i < 50; ++i) CHECK(all.y[i].item() == 10 * order[i]);
  CHECK(same_bits(all.x, numbered(50).shuffle(1).tensors().x));
  CHECK_FALSE(same_bits(all.x, numbered(50).shuffle(2).tensors().x));
}

TEST_CASE("selections of plain tensors stay a table on the same memory") {
  const Dataset data = numbered(10);
  const auto* memory = data.tensors().x.data<std::int64_t>();
  const detail::SampleTable tail = detail::table_of(data.split(0.3).second.cache()).value_or(detail::SampleTable{});
  CHECK(tail.rows.empty());
  CHECK(tail.columns.x.data<std::int64_t>() == memory + 7);
  const detail::SampleTable picked =
      detail::table_of(data.select({4, 2, 9, 0}).skip(1)).value_or(detail::SampleTable{});
  CHECK(picked.rows == std::vector<std::int64_t>{2, 9, 0});
  CHECK(picked.columns.x.data<std::int64_t>() == memory);
  CHECK_FALSE(detail::table_of(data.augment({random_number()})));
  CHECK_FALSE(detail::table_of(data.map([](const Sample& sample) { return sample; })));
}

TEST_CASE("bad arguments to a data set name their values") {
  const Dataset data = numbered(4);
  check_error([] { Dataset(zeros({5, 2}), zeros({4})); }, {"x has 5", "y has 4"});
  check_error([] { Dataset(zeros({5}), zeros({5}), zeros({})); }, {"weight", "scalar"});
  check_error([] { Dataset{Tensor()}; }, {"undefined"});
  check_error([&] { data.get(4); }, {"no sample 4", "4 samples"});
  check_error([&] { data.select({0, -1}); }, {"no sample -1"});
  check_error([&] { data.take(-2); }, {"-2"});
  check_error([&] { data.split(1); }, {"between 0 and 1"});
  check_error([&] { data.split(0.9); }, {"0.9", "empty"});
  check_error([&] { data.batch(0); }, {"at least 1", "0"});
  check_error([&] { data.prefetch(-1); }, {"workers", "-1"});
  check_error([&] { data.map([](const Sample&) { return Sample{}; }).get(2); }, {"no x", "sample 2"});
}

TEST_CASE("a cache reads each sample once, and becomes a table") {
  std::atomic<int> reads = 0;
  const Dataset cached = counted(numbered(20), reads).cache();
  CHECK(reads == 0);
  CHECK(cached.get(3).y.item() == 30);
  CHECK(cached.get(3).y.item() == 30);
  CHECK(reads == 1);
  REQUIRE(detail::table_of(cached.shuffle(1)));
  const int after_filling = reads;
  CHECK(after_filling <= 21);  // The first sample is also read to learn the shapes.
  CHECK(same_bits(read_all(cached.prefetch(3)), numbered(20).tensors().x));
  CHECK(reads == after_filling);
}

TEST_CASE("a cache keeps preprocessing but not randomness") {
  std::atomic<int> runs = 0;
  const Transform fixed = augment::preprocessing_function("counted", [&runs](const Tensor& x) {
    ++runs;
    return x;
  });
  const Dataset plain = numbered(6).augment({fixed, random_number()}).skip(1).map([](const Sample& s) { return s; });
  const Dataset cached = plain.cache().prefetch(2);
  const Tensor first = read_all(cached, {.training = true});
  CHECK_FALSE(same_bits(first, read_all(cached, {.training = true, .epoch = 1})));
  CHECK(runs == 5);
  CHECK(same_bits(first, read_all(plain, {.training = true})));
}

TEST_CASE("randomness follows the seed, epoch, sample and transform alone") {
  const Dataset data = numbered(8).augment({random_number()});
  const ReadContext context{.training = true, .seed = 5, .epoch = 2};
  const double drawn = data.get(6, context).x.item();
  CHECK(data.select({1, 6}).get(1, context).x.item() == drawn);
  CHECK(data.get(5, context).x.item() != drawn);
  CHECK(data.get(6, {.training = true, .seed = 6, .epoch = 2}).x.item() != drawn);
  CHECK(data.get(6, {.training = true, .seed = 5, .epoch = 3}).x.item() != drawn);
  CHECK(data.augment({random_number()}).get(6, context).x.item() != drawn);
  CHECK(data.get(6).x.item() == 6);
}

TEST_CASE("iteration gives batches that can be kept, the last one short") {
  for (const int workers : {0, 3}) {
    std::vector<Sample> batches;
    for (const Sample& batch : numbered(11).batch(2).prefetch(workers)) batches.push_back(batch);
    REQUIRE(batches.size() == 6);
    check_values(batches[0].x, {0, 1});
    check_values(batches[4].y, {80, 90});
    CHECK(batches[5].x.shape() == Shape{1, 1});
  }
  double total = 0;
  for (const Sample& sample : numbered(4)) total += sample.y.item();
  CHECK(total == 60);
  CHECK(numbered(4).take(0).batch(2).begin() == Dataset::end());
  CHECK(numbered(1000).batch(2).prefetch(2).begin()->y.at({1}) == 10);  // Leaves batches unread.
}

TEST_CASE("an epoch has an order and randomness of its own") {
  const Dataset data = numbered(30).batch(7);
  const std::vector<double> order = order_of(data.epoch(0, {.seed = 1}));
  CHECK(std::ranges::is_permutation(order, data.tensors().x.values()));
  CHECK(order == order_of(data.prefetch(0).epoch(0, {.seed = 1})));
  CHECK(order != order_of(data.epoch(1, {.seed = 1})));
  const Dataset random = data.augment({random_number()});
  CHECK(order_of(random.epoch(4, {.shuffle = false, .seed = 9})) ==
        read_all(random, {.training = true, .seed = 9, .epoch = 4}).values());
  CHECK(order == order_of(random.epoch(0, {.training = false, .seed = 1})));
}

}  // namespace
}  // namespace oribi::testing
