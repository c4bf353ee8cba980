// Random small convnets, forwards and backwards in one graph. Their values are small whole numbers, so each precision
// must give exactly what float64 does op by op.
#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "oribi/autograd.hpp"
#include "oribi/graph.hpp"
#include "oribi/nn.hpp"
#include "oribi/ops.hpp"
#include "oribi/random.hpp"
#include "random_graph.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

class Convnet {
 public:
  explicit Convnet(std::uint64_t seed) : seed_(seed), choices_(seed) {}

  /// The data and weights that the first run drew.
  const std::vector<Tensor>& drawn() const { return drawn_; }

  /// Whether bfloat16 holds all activations and their gradients, as it does in nearly all nets.
  bool fits_bfloat16() const { return largest_ <= 256; }

  /// The channels' sums of some layers, the last layer's results, and the gradients of all weights.
  std::vector<Tensor> run(const SeedGenerator& generator, const std::vector<Tensor>& given = {}) {
    choices_.seed(seed_);
    given_ = {given.rbegin(), given.rend()};
    weights_ = activations_ = {};
    std::vector<Tensor> results;
    Tensor x = signs({one_of({9, 10, 31, 50, 77}), one_of({9, 12, 15, 16, 19}), one_of({9, 10, 16, 17, 23}),
                      one_of({1, 3, 4, 8, 13})},
                     1);
    for (std::int64_t layer = 0, layers = one_of({2, 3, 4}); layer < layers; ++layer) {
      x = convolved(x);
      if (one_of({0, 0, 1}) == 1) {
        // As in batch normalization, all pictures go into what each goes on with.
        results.push_back(sum(x, {0, 1, 2}));
        results.push_back(sum(square(x), {0, 1, 2}));
        x = (x - sign(stop_gradient(results.back()))) * weight({x.shape()[3]}, 1);
      }
      if (one_of({0, 1, 1}) == 1) x = relu(x);
      if (std::min(x.shape()[1], x.shape()[2]) >= 8 && one_of({0, 1}) == 1) x = max_pool(x, 2);
      if (one_of({0, 0, 1}) == 1) x = dropout(x, 0.5, generator);
      activations_.push_back(x);
    }
    x = reshape(x, {x.shape()[0], -1});
    results.push_back(matmul(x, weight({x.shape()[1], 4}, 0.1)));
    const Tensor loss = sum(results.back() * signs(results.back().shape(), 1));
    if (given.empty()) find_largest(loss);
    for (const Tensor& gradient : gradients(loss, weights_)) results.push_back(gradient);
    return results;
  }

 private:
  std::int64_t one_of(const std::vector<std::int64_t>& choices) { return choices[choices_() % choices.size()]; }

  /// That share of them is 1 or -1, and the rest 0.
  Tensor signs(const Shape& shape, double share) {
    if (!given_.empty()) {
      const Tensor next = given_.back();
      given_.pop_back();
      return next;
    }
    Random own = Random(seed_).fork(drawn_.size());
    std::vector<double> values(shape.size());
    for (double& value : values) value = own.uniform() < share ? static_cast<double>((2 * own.integer(0, 2)) - 1) : 0;
    return drawn_.emplace_back(Tensor(shape, values).to(Device()));
  }

  Tensor weight(const Shape& shape, double share) {
    return weights_.emplace_back(signs(shape, share).set_requires_grad());
  }

  Tensor convolved(const Tensor& x) {
    const std::int64_t channels = x.shape()[3];
    const std::int64_t side = std::min(x.shape()[1], x.shape()[2]);
    const bool is_skipped = channels > 4 && one_of({0, 0, 1}) == 1;
    const Shape shape{one_of({1, 2, 3, 3, 3, 5}), one_of({1, 2, 3, 3, 3, 4}), channels,
                      is_skipped ? channels : one_of({6, 8, 16, 21, 32, 32, 44, 64})};
    const bool is_plain = is_skipped || side < 10;
    const std::int64_t stride = is_plain ? 1 : one_of({1, 1, 1, 1, 2});
    const ConvOptions options{.strides = stride,
                              .padding = is_plain || one_of({0, 1}) == 1 ? "same" : "valid",
                              .dilation_rate = stride == 1 ? one_of({1, 1, 1, 1, 2}) : 1};
    Tensor y = conv2d(x, weight(shape, 2.5 / static_cast<double>(shape[0] * shape[1] * channels)), options);
    if (one_of({0, 1, 1}) == 1) y = y + weight({shape[3]}, 0.5);
    activations_.push_back(y);
    return is_skipped ? x + y : y;
  }

  void find_largest(const Tensor& loss) {
    for (const std::vector<Tensor>& all : {activations_, gradients(loss, activations_)}) {
      for (const Tensor& values : all) largest_ = std::max(largest_, max(abs(values)).item());
    }
  }

  std::uint64_t seed_;
  std::mt19937_64 choices_;  ///< A trace refuses a Random.
  std::vector<Tensor> drawn_, given_, weights_, activations_;
  double largest_ = 0;
};

bool has_chains() { return !default_device().is_cpu() && !is_opencl(); }

/// In float32 the CPU uses Winograd's method, which rounds.
DType exact_type() { return default_device().is_cpu() ? DType::float64 : DType::float32; }

void check_convnets(std::uint64_t part) {
  const Device device = default_device();
  for_each_seed(part, 4, has_chains() ? 48 : 8, [&](std::uint64_t seed) {
    Convnet net(seed);
    const std::vector<Tensor> expected = net.run(SeedGenerator(seed, Device()));
    std::vector<Tensor> inputs;
    for (const Tensor& values : net.drawn()) inputs.push_back(cast(stop_gradient(values), exact_type()).to(device));
    const ScopedSettings settings({.cudnn = "off", .precision = has_chains() && net.fits_bfloat16() ? "bf16" : "fp32"});
    const SeedGenerator generator(seed, device);
    const Graph graph = trace([&](const std::vector<Tensor>& given) { return net.run(generator, given); }, inputs);
    const std::vector<Tensor> actual = graph(inputs);
    INFO(graph.to_string());
    for (std::size_t i = 0; i < expected.size(); ++i) {
      INFO("result ", i);
      check_close(actual[i], expected[i], 0);
    }
  });
}

}  // namespace

TEST_CASE("on CUDA in bf16, small convolutions and a pool are one kernel") {
  const ScopedSettings settings({.cudnn = "off", .precision = has_chains() ? "bf16" : "fp32"});
  const std::vector<Tensor> inputs{ones({50, 11, 13, 3}, exact_type()), ones({3, 3, 3, 20}, exact_type()),
                                   ones({3, 3, 20, 24}, exact_type())};
  const Graph graph = trace(
      [](const std::vector<Tensor>& x) { return std::vector{max_pool(conv2d(relu(conv2d(x[0], x[1])), x[2]), 2)}; },
      inputs);
  check_close(graph(inputs)[0], full({50, 3, 4, 24}, 27 * 180), 0);
  if (has_chains()) CHECK(graph.kernels().size() == 1);
}

TEST_CASE("random convnets 0") { check_convnets(0); }
TEST_CASE("random convnets 1") { check_convnets(1); }
TEST_CASE("random convnets 2") { check_convnets(2); }
TEST_CASE("random convnets 3") { check_convnets(3); }

}  // namespace oribi::testing
