#include <array>
#include <atomic>
#include <stdexcept>
#include <thread>

#include "training/graph_models.hpp"

namespace oribi::testing {
namespace {

Sequential small_regression() {
  set_random_seed(3);
  Sequential model{Input({3}), Dense(4, {.activation = "tanh"}), Dropout(0.1), Dense(1)};
  model.compile({.optimizer = SGD({.momentum = 0.5}), .loss = "mse", .metrics = {"mae"}});
  return model;
}

/// On every device, enough for more chunks than the ring has slots. A prime, so that the last batch is short.
Dataset long_table() {
  Random random(8);
  const Tensor x = random.normal_tensor({6301, 3});
  return Dataset(x, sum(x, 1), random.uniform_tensor({6301}));
}

TEST_SUITE_BEGIN("threads");

TEST_CASE("streamed data gives the bits of resident data, with any number of workers") {
  const ScopedSettings repeatable({.deterministic = true});
  const Dataset data = long_table();
  const auto fit = [](Model& model, const Dataset& samples) {
    return model.fit(samples, {.batch_size = 24, .epochs = 2, .verbose = 0, .validation_data = samples});
  };
  Sequential resident = small_regression();
  const History expected = fit(resident, data);
  for (const int workers : {0, 1, 3}) {
    INFO(workers, " workers");
    Sequential model = small_regression();
    CHECK(same_logs(fit(model, streamed(data, workers)), expected));
    CHECK(same_bits(model.weights(), resident.weights()));
    CHECK(same_bits(model.predict(streamed(data.take(100), workers)), resident.predict(data.take(100))));
  }
}

TEST_CASE("a shuffled selection trains as the same samples in a table do") {
  const ScopedSettings repeatable({.deterministic = true});
  const Dataset picked = long_table().skip(50).take(200).shuffle(1).take(45);
  const Sample copied = picked.tensors();
  Sequential first = small_regression();
  first.fit(picked, {.batch_size = 8, .verbose = 0});
  Sequential second = small_regression();
  second.fit(copied.x, copied.y, {.batch_size = 8, .verbose = 0, .sample_weight = copied.weight});
  CHECK(same_bits(first.weights(), second.weights()));
}

TEST_CASE("data that does not fit on the device streams") {
  const Tensor x = Random(1).uniform_tensor({3000, 1}) * ones({1, 2000});
  Sequential model{Input({2000}), Dense(1, {.kernel_initializer = initializers::Constant(1 / 2000.0)})};
  model.compile({.loss = "mae"});
  const Dataset data(x, mean(x, 1) + 1);
  const ScopedSettings limited({.memory_limit = default_device().memory().bytes_in_use + (20 << 20)});
  CHECK(model.evaluate(data)["loss"] == doctest::Approx(1).epsilon(1e-4));
}

/// Holds up the host without waiting for the device, so that both the workers and the host get ahead of it.
class SlowMaximum : public Layer {
 protected:
  Tensor call(const Tensor& x, bool /*training*/) override {
    std::this_thread::sleep_for(std::chrono::milliseconds(25));
    return max(x, 1, true);
  }
};

TEST_CASE("workers that are far ahead overwrite no sample before it is used") {
  // A batch is as large as a chunk can be.
  const Tensor x = broadcast_to(reshape(arange(40, DType::uint8), {40, 1}), {40, 1000000});
  const Notices quiet;
  Sequential model{Input({1000000}), SlowMaximum()};
  model.compile({.loss = "mae"});
  CHECK(model.evaluate(streamed(Dataset(x, zeros({40})), 3), {.batch_size = 4})["loss"] == 19.5);
}

struct SourceFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class FailingSource : public DataSource {
 public:
  std::int64_t size() const override { return 100000; }
  Sample get(std::int64_t index, const ReadContext& /*context*/) const override {
    ++reads;
    if (index == 1100) throw SourceFailure("the disk is gone");
    return {ones({3}), ones({})};
  }

  mutable std::atomic<int> reads = 0;
};

TEST_CASE("a source's exception reaches the caller promptly, and its workers are gone") {
  for (const int workers : {0, 3}) {
    const auto source = std::make_shared<FailingSource>();
    Sequential model = small_regression();
    CHECK_THROWS_AS(model.fit(Dataset(source).prefetch(workers), {.verbose = 0, .shuffle = false}), SourceFailure);
    CHECK_THROWS_AS(model.evaluate(Dataset(source).prefetch(workers)), SourceFailure);
    CHECK_THROWS_AS(model.predict(Dataset(source).prefetch(workers)), SourceFailure);
    CHECK(source.use_count() == 1);
    CHECK(source->reads < 15000);
    CHECK(model.fit(Dataset(source).take(70), {.verbose = 0}).epochs.size() == 1);
  }
}

TEST_CASE("a bad label deep in a stream is named, and leaves the weights finite") {
  Sequential model{Input({3}), Dense(3, {.activation = "softmax"})};
  model.compile({.loss = "sparse_categorical_crossentropy"});
  const Tensor labels = zeros({2000}, DType::int32);
  labels[1500].assign(full({}, 3));
  const Dataset data = streamed(Dataset(ones({2000, 3}), labels), 2);
  check_error([&] { model.fit(data, {.verbose = 0, .shuffle = false}); }, {"label 3", "[0, 3)"});
  CHECK(max(abs(flattened(model.weights()))).item() < 10);
}

TEST_CASE("another thread can interrupt fit") {
  Sequential model = small_regression();
  std::atomic<bool> started = false;
  const Dataset data = long_table().map([&](const Sample& sample) {
    if (sample.weight.item() < 0.01) started = true;
    return sample;
  });
  std::thread interrupter([&, handle = Model(model)]() mutable {
    while (!started) std::this_thread::yield();
    handle.interrupt();
  });
  const History history = model.fit(data.prefetch(2), {.epochs = 1000000, .verbose = 0});
  interrupter.join();
  CHECK(history.interrupted);
}

TEST_CASE("eight threads predict with one model and get the serial results") {
  const ScopedSettings repeatable({.deterministic = true});
  const Tensor images = small_images(40).tensors().x;
  const auto batch_for = [&](int thread, int call) { return images.rows(4 * thread, (4 * thread) + 1 + (call % 3)); };
  const Sequential serial = small_convnet();
  std::vector<Tensor> expected(24);
  for (int i = 0; i < 24; ++i) expected[i] = serial.predict(batch_for(i / 3, i % 3));

  const Sequential model = small_convnet();
  std::atomic<int> right = 0;
  std::vector<std::thread> threads(8);
  for (int thread = 0; thread < 8; ++thread) {
    threads[thread] = std::thread([&, thread] {
      for (int call = 0; call < 100; ++call) {
        if (same_bits(model.predict(batch_for(thread, call)), expected[(3 * thread) + (call % 3)])) ++right;
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(right == 800);
}

TEST_CASE("eight threads predict with a functional model and a part of it, into buffers of their own") {
  const ScopedSettings repeatable({.deterministic = true});
  const auto features_of = [](const Model& model) { return Model(model.input(), model.get_layer("join")->output()); };
  const Model serial = tangle();
  const std::array serials{serial, features_of(serial)};
  std::vector<std::vector<Tensor>> inputs;
  std::vector<std::vector<Tensor>> expected;
  for (int thread = 0; thread < 8; ++thread) {
    inputs.push_back(tangle_data().skip(thread).take(1 + (thread % 3)).tensors().inputs());
    expected.push_back(serials[thread % 2].predict_all(inputs.back()));
  }

  const Model model = tangle();
  const std::array models{model, features_of(model)};
  std::atomic<int> right = 0;
  std::vector<std::thread> threads(8);
  for (int thread = 0; thread < 8; ++thread) {
    threads[thread] = std::thread([&, thread] {
      for (int call = 0; call < 100; ++call) {
        std::vector<Tensor> outputs;
        for (const Tensor& like : expected[thread]) outputs.push_back(zeros(like.shape()));
        models[thread % 2].predict_into(inputs[thread], outputs);
        if (same_bits(outputs, expected[thread])) ++right;
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(right == 800);
}

TEST_CASE("threads may be the first to show a model its input") {
  const Sequential model{Dense(1, {.kernel_initializer = "ones"})};
  std::vector<double> sums(4);
  std::vector<std::thread> threads(4);
  for (int i = 0; i < 4; ++i) threads[i] = std::thread([&, i] { sums[i] = model.predict(full({1, 3}, i)).item(); });
  for (std::thread& thread : threads) thread.join();
  CHECK(sums == std::vector<double>{0, 3, 6, 9});
}

TEST_SUITE_END();

}  // namespace
}  // namespace oribi::testing
