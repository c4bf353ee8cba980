// Users' kernels on the device under test.
#include <iostream>
#include <limits>
#include <thread>

#include "oribi/oribi.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

using Tensors = std::vector<Tensor>;

/// One source for both languages.
constexpr const char* test_kernels = R"(
KERNEL void scaled_product(GLOBAL const float* a, GLOBAL const float* b, GLOBAL float* y, float scale, int count) {
  if (X < count) y[X] = scale * a[X] * b[X];
}
KERNEL void places(GLOBAL int* y, int width, int height) { y[(Z * height + Y) * width + X] = 10000 * Z + 100 * Y + X; }
KERNEL void numbers(GLOBAL LONG* whole, GLOBAL float* real, LONG large, short negative, unsigned char byte, float from_whole) {
  whole[0] = large, whole[1] = negative, whole[2] = byte, real[0] = from_whole;
}
KERNEL void histogram(GLOBAL const unsigned char* bytes, GLOBAL int* counts, int count) {
  if (X < count) ATOMIC_ADD(counts + bytes[X], 1);
}
KERNEL void reversed(GLOBAL const float4* x, GLOBAL float4* y SHARED_PARAMETER) {
  SHARED_DECLARATION
  held[X] = x[X];
  BARRIER;
  y[X] = held[15 - X];
})";

constexpr const char* cuda_words = R"(
#define KERNEL __global__
#define GLOBAL
#define LONG long long
#define X (blockIdx.x * blockDim.x + threadIdx.x)
#define Y (blockIdx.y * blockDim.y + threadIdx.y)
#define Z (blockIdx.z * blockDim.z + threadIdx.z)
#define ATOMIC_ADD atomicAdd
#define SHARED_PARAMETER
#define SHARED_DECLARATION extern __shared__ float4 held[];
#define BARRIER __syncthreads()
)";

constexpr const char* opencl_words = R"(
#define KERNEL kernel
#define GLOBAL global
#define LONG long
#define X get_global_id(0)
#define Y get_global_id(1)
#define Z get_global_id(2)
#define ATOMIC_ADD atomic_add
#define SHARED_PARAMETER , local float4* held
#define SHARED_DECLARATION
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
)";

CustomKernel test_kernel(const std::string& name, const std::string& source = test_kernels) {
  return {name, {.cuda = cuda_words + source, .opencl = opencl_words + source}};
}

bool has_compiler() {
  if (default_device().is_cpu()) std::cout << "SKIPPED: running users' kernels needs CUDA or OpenCL\n";
  return !default_device().is_cpu();
}

Tensor product_without_gradient(const Tensor& a, const Tensor& b, double scale = 1) {
  return test_kernel("scaled_product")({a, b}, {.block = {64}, .scalars = {scale, a.size()}});
}

Tensor kernel_product(const Tensor& a, const Tensor& b) {
  return custom_gradient(product_without_gradient(a, b), {a, b}, [=](const Tensor& upstream) {
    return Tensors{kernel_product(upstream, b), kernel_product(upstream, a)};
  });
}

class Squaring : public Layer {
 public:
  explicit Squaring(bool uses_kernel) : uses_kernel_(uses_kernel) {}
  bool traceable() const override { return true; }

 protected:
  Tensor call(const Tensor& x, bool /*training*/) override { return uses_kernel_ ? kernel_product(x, x) : x * x; }

 private:
  bool uses_kernel_;
};

TEST_CASE("a kernel runs on the default device, on views, and with new scalars") {
  if (!has_compiler()) return;
  Random random(1);
  const Tensor a = random.normal_tensor({401});
  const Tensor b = random.normal_tensor({401});
  CHECK(product_without_gradient(a, b).device() == default_device());
  for (const double scale : {1.0, -0.5}) check_close(product_without_gradient(a, b, scale), a * b * scale, 0);
  const Tensor there = a.to(default_device());
  for (const std::int64_t start : {1, 64}) {
    const Tensor part = a.rows(start, start + 70);
    check_close(product_without_gradient(there.rows(start, start + 70), part), part * part, 0);
  }
  CHECK(product_without_gradient(zeros({0, 3}), zeros({0, 3})).shape() == Shape{0, 3});
}

TEST_CASE("a kernel gets its grid, block, scalars and shared memory") {
  if (!has_compiler()) return;
  const Tensor places = test_kernel("places")(
      {}, {.grid = {3, 2, 2}, .block = {2, 4, 3}, .scalars = {6, 8}, .outputs = {{{6, 8, 6}, DType::int32}}});
  check_close(places, reshape(arange(6), {6, 1, 1}) * 10000 + reshape(arange(8), {8, 1}) * 100 + arange(6), 0);

  constexpr std::int64_t large = std::numeric_limits<std::int64_t>::max() - 2;
  const Tensors numbers = test_kernel("numbers").launch(
      {}, {.grid = {1}, .block = {1}, .scalars = {large, -7, 255U, 3}, .outputs = {{{3}, DType::int64}, {{1}}}});
  CHECK(same_bits(numbers[0], Tensor({3}, std::vector<std::int64_t>{large, -7, 255})));
  check_values(numbers[1], {3}, 0);

  // The view starts between two vectors of four.
  const Tensor x = arange(65, DType::float32, default_device()).rows(1, 65);
  const Tensor y = test_kernel("reversed")(x, {.grid = {1}, .block = {16}, .shared_bytes = 256});
  check_close(reshape(y, {16, 4}), 61 - reshape(arange(16), {16, 1}) * 4 + arange(4), 0);
}

TEST_CASE("outputs are cleared on request, in every replay") {
  if (!has_compiler()) return;
  const auto count = [](const Tensors& x) {
    const LaunchOptions options{
        .grid = {2}, .block = {4}, .scalars = {5}, .outputs = {{{3}, DType::int32}}, .zero_outputs = true};
    return Tensors{test_kernel("histogram")(x, options)};
  };
  const Tensor bytes({5}, {2, 0, 2, 2, 0}, DType::uint8);
  const Graph graph = trace(count, {bytes});
  for (int round = 0; round < 2; ++round) {
    check_values(count({bytes})[0], {2, 0, 3}, 0);
    check_values(graph({bytes})[0], {2, 0, 3}, 0);
  }
}

TEST_CASE("a kernel with a gradient trains in a replayed step as the built-in op does") {
  if (!has_compiler()) return;
  const Notices notices;
  const Tensor x = Random(2).normal_tensor({203, 5});
  const Tensor y = sum(x * x, {1});
  const auto train = [&](bool uses_kernel) {
    set_random_seed(3);
    Sequential model{Input({5}), Dense(7), Squaring(uses_kernel), Dense(1)};
    model.compile({.optimizer = SGD({.learning_rate = 0.003}), .loss = "mse"});
    const History history = model.fit(x, y, {.batch_size = 4, .epochs = 2, .verbose = 0});
    CHECK(history["loss"][1] < history["loss"][0] / 2);
    const std::string step = model.training_graph(x, y).to_string();
    CHECK((step.find("custom_kernel[scaled_product]") != std::string::npos) == uses_kernel);
    return model.predict(x);
  };
  check_close(train(true), train(false), 1e-4);
  CHECK(notices.text().empty());
}

TEST_CASE("threads may meet at a kernel's first launch") {
  if (!has_compiler()) return;
  const CustomKernel kernel = test_kernel("put", "KERNEL void put(GLOBAL int* y, int value) { *y = value; }");
  Tensors results(4);
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back(
        [&, i] { results[i] = kernel({}, {.block = {1}, .scalars = {i}, .outputs = {{{}, DType::int32}}}); });
  }
  for (std::thread& thread : threads) thread.join();
  check_values(stack(results), {0, 1, 2, 3}, 0);
}

TEST_CASE("what the compiler or the device refuses is an error, and the next launch works") {
  if (!has_compiler()) return;
  const Tensor x = ones({4});
  const CustomKernel product = test_kernel("scaled_product");
  check_error([&] { test_kernel("bad", "KERNEL void bad() { misspelt = 1; }")(x); }, {"'bad'", "misspelt"});
  check_error([&] { test_kernel("absent")(x); }, {"'absent'"});
  check_error([&] { product({x, x}); }, {"5 parameters", "0 scalars"});
  check_error([&] { product({x, cast(x, DType::int32)}, {.scalars = {1, 4}}); }, {"parameter 2", "float32", "int32"});
  check_error([&] { product({x, x}, {.block = {1 << 20}, .scalars = {1, 4}}); }, {"block", "1048576"});
  check_error([&] { test_kernel("reversed")(x, {.block = {1}, .shared_bytes = 1 << 30}); }, {"shared memory"});
  const Tensor tracked = ones({4}).set_requires_grad();
  check_error([&] { gradients(sum(product_without_gradient(x, tracked)), {tracked}); }, {"no gradient"});
  const bool is_cuda = default_device().name().starts_with("cuda");
  const CustomKernel other("k", is_cuda ? KernelSources{.opencl = "?"} : KernelSources{.cuda = "?"});
  check_error([&] { other(x); }, {"'k'", is_cuda ? "no source for CUDA" : "no source for OpenCL"});
  check_values(product_without_gradient(x, x, 2), {2, 2, 2, 2}, 0);
}

TEST_CASE("a launch that makes no sense is refused before anything is compiled") {
  const ScopedSettings on_cpu({.device = "cpu"});
  const CustomKernel kernel("k", {.cuda = "?"});
  const Tensor x = ones({4});
  const std::vector<std::pair<LaunchOptions, std::string>> refusals{
      {{}, "no source for the CPU, only for CUDA"},
      {{.grid = {0}}, "the grid must be from 1"},
      {{.grid = {1, 1, 1, 1}}, "1 to 3 axes"},
      {{.block = {}}, "the block needs"},
      {{.block = {std::int64_t{1} << 32}}, "4294967296"},
      {{.scalars = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13}}, "at most 12 scalars"},
      {{.outputs = {{{-2}}}}, "-2"},
      {{.outputs = {{{1}}, {{1}}}}, "launch()"},
      {{.shared_bytes = -1}, "shared_bytes"}};
  for (const auto& refusal : refusals) check_error([&] { kernel(x, refusal.first); }, {"kernel 'k'", refusal.second});
  check_error([&] { kernel({}); }, {"name its outputs"});
  check_error([&] { kernel({x, zeros({0})}); }, {"empty"});
  check_error([] { CustomKernel("k", {}); }, {"CUDA or OpenCL"});
  check_error([] { CustomKernel("", {.cuda = "?"}); }, {"name"});
  check_error([] { CustomKernel("k", {.opencl = std::string("k\0e\0", 4)}); }, {"UTF-8"});
}

TEST_CASE("custom_gradient replaces a gradient, eagerly and traced, and checks what it gets") {
  const Tensor x = Tensor({3}, {0.5, 1.5, -2.5}).set_requires_grad();
  const auto straight_through = [](const Tensors& given) {
    const Tensor rounded = custom_gradient(floor(given[0].to(default_device())), given,
                                           [](const Tensor& upstream) { return Tensors{upstream * 3}; });
    return gradients(sum(rounded * rounded), given);
  };
  check_values(straight_through({x})[0], {0, 6, -18}, 0);
  CHECK(straight_through({x})[0].device().is_cpu());
  check_values(trace(straight_through, {x})({x})[0], {0, 6, -18}, 0);

  const auto gradient_if_given = [&](const Tensors& parts) {
    return gradients(sum(custom_gradient(x * 2, x, [=](const Tensor& /*upstream*/) { return parts; })), {x})[0];
  };
  check_values(gradient_if_given({Tensor()}), {0, 0, 0}, 0);
  CHECK(gradient_if_given({ones({3}, DType::float64)}).dtype() == DType::float32);
  check_error([&] { gradient_if_given({}); }, {"custom_gradient", "0 gradients"});
  check_error([&] { gradient_if_given({ones({2})}); }, {"(3)", "(2)"});
}

}  // namespace
}  // namespace oribi::testing
