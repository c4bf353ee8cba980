// What the CPU backend promises to the program around it. These run on the CPU whatever the device under test is.
#include <cfenv>
#include <limits>
#include <thread>

#include "oribi/nn.hpp"
#include "oribi/ops.hpp"
#include "support/testing.hpp"

namespace oribi::testing {

TEST_CASE("callers on several threads get the serial results") {
  const ScopedSettings scope({.threads = 3});
  constexpr std::size_t callers = 4;
  Random random(2);
  const Tensor images = random.uniform_tensor({callers, 2, 40, 40, 8});
  const Tensor kernel = random.uniform_tensor({3, 3, 8, 16});
  const auto compute = [&](std::size_t caller) {
    return sum(max_pool(conv2d(images[static_cast<std::int64_t>(caller)], kernel), 2), 1);
  };
  std::vector<std::vector<Tensor>> results(callers);
  std::vector<std::thread> threads;
  threads.reserve(callers);
  for (std::size_t caller = 0; caller < callers; ++caller) {
    threads.emplace_back([&, caller] {
      for (int i = 0; i < 20; ++i) results[caller].push_back(compute(caller));
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (std::size_t caller = 0; caller < callers; ++caller) {
    CHECK(same_bits(results[caller], std::vector<Tensor>(20, compute(caller))));
  }
}

#if defined(__x86_64__) || defined(_M_X64) || defined(__aarch64__)
TEST_CASE("kernels flush denormals on every thread and leave the caller's mode alone") {
  const ScopedSettings scope({.threads = 3});
  const volatile float smallest_normal = std::numeric_limits<float>::min();
  CHECK(max(full({1000000}, smallest_normal) / 4).item() == 0);
  CHECK(smallest_normal / 4 > 0);

  const Tensor x = Random(4).uniform_tensor({200000});
  const Tensor nearest = x / 3;
  REQUIRE(std::fesetround(FE_UPWARD) == 0);
  const Tensor under_upward = x / 3;
  const volatile float above_one = 1 + smallest_normal;
  std::fesetround(FE_TONEAREST);
  CHECK(above_one > 1);
  CHECK(same_bits(under_upward, nearest));
}
#endif

}  // namespace oribi::testing
