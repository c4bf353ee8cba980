// `-sc="seed 12"` picks a graph, and ORIBI_TEST_GRAPHS sets how many there are. The cases can run side by side.
#include "random_graph.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

void check_random_graphs(std::uint64_t part) {
  const bool is_cpu = default_device().is_cpu();
  // Other devices compile each kernel.
  for_each_seed(part, 8, is_cpu ? 300 : 16, [&](std::uint64_t seed) {
    const RandomGraph graph = random_graph(seed);
    const ScopedSettings one_thread({.threads = 1});
    const Tensors results = check_graph(graph, default_device());
    const ScopedSettings three_threads({.threads = 3});
    if (is_cpu)
      CHECK_MESSAGE(same_bits(run_graph(graph, Device()), results), "threads change the bits of ", graph.to_string());
  });
}

}  // namespace

TEST_CASE("random graphs 0") { check_random_graphs(0); }
TEST_CASE("random graphs 1") { check_random_graphs(1); }
TEST_CASE("random graphs 2") { check_random_graphs(2); }
TEST_CASE("random graphs 3") { check_random_graphs(3); }
TEST_CASE("random graphs 4") { check_random_graphs(4); }
TEST_CASE("random graphs 5") { check_random_graphs(5); }
TEST_CASE("random graphs 6") { check_random_graphs(6); }
TEST_CASE("random graphs 7") { check_random_graphs(7); }

}  // namespace oribi::testing
