#include <algorithm>

#include "oribi/backend/memory_plan.hpp"
#include "oribi/error.hpp"
#include "oribi/ops.hpp"
#include "oribi/random.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

using detail::Lifetime;

bool is_sound(const std::vector<Lifetime>& buffers, const detail::ArenaLayout& layout) {
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    if (buffers[i].last < buffers[i].first) continue;
    const std::int64_t start = layout.offsets[i];
    if (start < 0 || start % 256 != 0 || start + buffers[i].bytes > layout.bytes) return false;
    for (std::size_t j = 0; j < i; ++j) {
      const bool together = std::max(buffers[i].first, buffers[j].first) <= std::min(buffers[i].last, buffers[j].last);
      const bool apart = start + buffers[i].bytes <= layout.offsets[j] || layout.offsets[j] + buffers[j].bytes <= start;
      if (together && !apart) return false;
    }
  }
  return true;
}

std::int64_t most_alive(const std::vector<Lifetime>& buffers) {
  std::vector<std::int64_t> alive(64);
  for (const Lifetime& buffer : buffers) {
    for (std::int64_t time = buffer.first; time <= buffer.last; ++time) alive[time] += (buffer.bytes + 255) / 256 * 256;
  }
  return std::ranges::max(alive);
}

TEST_CASE("the arena keeps live buffers apart, in little more room than they need") {
  Random random(3);
  for (int round = 0; round < 300; ++round) {
    std::vector<Lifetime> buffers(random.integer(0, 40));
    for (Lifetime& buffer : buffers) {
      buffer.bytes = random.integer(1, std::int64_t{2} << random.integer(0, 34));
      buffer.first = random.integer(0, 30);
      buffer.last = buffer.first + random.integer(-1, 12);
    }
    const detail::ArenaLayout layout = detail::plan_arena(buffers);
    CHECK(is_sound(buffers, layout));
    CHECK(layout.bytes <= most_alive(buffers) * 3 / 2);
    for (Lifetime& buffer : buffers) buffer.bytes = detail::aligned_bytes(buffer.bytes);
    std::vector<Lifetime> longer = buffers;
    detail::prolong(longer, 2);
    CHECK(most_alive(longer) == most_alive(buffers));
    CHECK(is_sound(buffers, detail::plan_arena(longer)));
  }
}

TEST_CASE("a device counts its memory, and a GPU's pool serves a size again") {
  const Device device = default_device();
  const MemoryStats before = device.memory();
  std::int64_t reserved = 0;
  for (int round = 0; round < 3; ++round) {
    const Tensor block = empty({1000000 - round}, DType::uint8, device);
    const MemoryStats now = device.memory();
    CHECK(now.bytes_in_use - before.bytes_in_use >= block.size());
    CHECK(now.bytes_in_use - before.bytes_in_use <= 1070000);
    CHECK(now.peak_bytes >= now.bytes_in_use);
    if (round == 0) reserved = now.bytes_reserved;
    CHECK(now.bytes_reserved <= reserved);
  }
  CHECK(device.memory().bytes_in_use == before.bytes_in_use);
  CHECK(device.memory().allocations == before.allocations + 3);
}

TEST_CASE("the memory limit refuses what is beyond it, and gives up cached blocks first") {
  const Device device = default_device();
  const std::int64_t limit = device.memory().bytes_in_use + (1 << 20);
  const ScopedSettings limited({.memory_limit = limit});
  for (const std::int64_t bytes : {600000, 700000, 800000, 900000}) {
    const Tensor block = empty({bytes}, DType::uint8, device);
    CHECK(device.memory().bytes_reserved <= limit);
    CHECK_THROWS_AS(empty({bytes}, DType::uint8, device), OutOfMemoryError);
  }
  check_error([&] { empty({2 << 20}, DType::uint8, device); }, {device.name(), "2.0 MiB", "memory limit"});
  check_values(sum(ones({1000}, DType::float32, device)), {1000});
}

TEST_CASE("an absurd allocation is an error") {
  const Device device = default_device();
  const MemoryStats before = device.memory();
  CHECK_THROWS_AS(empty({1 << 25, 1 << 25}, DType::float32, device), OutOfMemoryError);
  check_error([&] { zeros({1 << 25, 1 << 25}, DType::float32, device); }, {"out of memory", "4.0 PiB"});
  check_error([&] { empty({1 << 30, 1 << 30, 1 << 30}); }, {"too large"});
  CHECK(device.memory().bytes_in_use == before.bytes_in_use);
  CHECK(device.memory().bytes_reserved <= before.bytes_reserved);
}

TEST_CASE("memory that queued work still uses can be freed and used again") {
  std::vector<Tensor> sums;
  for (int i = 1; i <= 20; ++i) sums.push_back(sum(full({100}, i, DType::float32, default_device()) * 2));
  check_close(stack(sums), (arange(20, DType::float32) + 1) * 200, 0);
}

}  // namespace
}  // namespace oribi::testing
