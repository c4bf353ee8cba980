#include "oribi/backend/memory_plan.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

#include "oribi/backend/abi.hpp"

namespace oribi::detail {
namespace {

/// Ranges of bytes, in order. Those that touch are joined.
class ByteRanges {
 public:
  void add(std::int64_t begin, std::int64_t end) {
    const auto first = std::ranges::lower_bound(ranges_, begin, {}, &Range::end);
    const auto last = std::ranges::upper_bound(first, ranges_.end(), end, {}, &Range::begin);
    if (first == last) {
      ranges_.insert(first, {begin, end});
      return;
    }
    *first = {std::min(begin, first->begin), std::max(end, last[-1].end)};
    ranges_.erase(first + 1, last);
  }

  /// The lowest offset from `offset` on at which `bytes` are free.
  std::int64_t gap_from(std::int64_t offset, std::int64_t bytes) const {
    auto next = std::ranges::upper_bound(ranges_, offset, {}, &Range::end);
    for (; next != ranges_.end() && next->begin < offset + bytes; ++next) offset = next->end;
    return offset;
  }

 private:
  struct Range {
    std::int64_t begin, end;
  };
  std::vector<Range> ranges_;
};

/// A segment tree over the kernels, so that placing a buffer need not look at every other one.
class Occupancy {
 public:
  explicit Occupancy(std::size_t kernels) : leaves_(std::bit_ceil(kernels)), nodes_(2 * leaves_) {}

  /// Takes the lowest bytes that are free from kernel `first` through `last`, and returns their offset.
  std::int64_t place(std::size_t first, std::size_t last, std::int64_t bytes) {
    find_nodes(first + leaves_, last + leaves_);
    std::int64_t offset = 0;
    for (std::int64_t tried = -1; tried != offset;) {
      tried = offset;
      for (const Node* node : within_) offset = node->at_times.gap_from(offset, bytes);
      for (const Node* node : around_) offset = node->throughout.gap_from(offset, bytes);
    }
    for (Node* node : within_) {
      node->throughout.add(offset, offset + bytes);
      node->at_times.add(offset, offset + bytes);
    }
    for (Node* node : around_) node->at_times.add(offset, offset + bytes);
    return offset;
  }

 private:
  /// What is in use during a span of kernels.
  struct Node {
    ByteRanges throughout, at_times;
  };

  void find_nodes(std::size_t first, std::size_t last) {
    within_.clear();
    around_.clear();
    for (std::size_t begin = first, end = last + 1; begin < end; begin /= 2, end /= 2) {
      if (begin % 2 == 1) within_.push_back(&nodes_[begin++]);
      if (end % 2 == 1) within_.push_back(&nodes_[--end]);
    }
    for (first /= 2, last /= 2; first > 0; first /= 2, last /= 2) {
      around_.push_back(&nodes_[first]);
      if (last != first) around_.push_back(&nodes_[last]);
    }
  }

  std::size_t leaves_;
  std::vector<Node> nodes_;
  std::vector<Node*> within_, around_;  ///< The spans that make up a lifetime, and those that hold one of its ends.
};

/// Each in the lowest gap that it fits.
ArenaLayout place_in_order(const std::vector<Lifetime>& lifetimes, const std::vector<std::size_t>& order) {
  std::int64_t latest_start = 0;
  for (const std::size_t buffer : order) latest_start = std::max(latest_start, lifetimes[buffer].first);
  ArenaLayout layout{std::vector<std::int64_t>(lifetimes.size())};
  Occupancy occupancy(latest_start + 1);
  for (const std::size_t buffer : order) {
    const auto& [bytes, first, last] = lifetimes[buffer];
    layout.offsets[buffer] = occupancy.place(first, std::min(last, latest_start), aligned_bytes(bytes));
    layout.bytes = std::max(layout.bytes, layout.offsets[buffer] + aligned_bytes(bytes));
  }
  return layout;
}

}  // namespace

// Either order, by size or by size times lifetime, may leave a gap of a whole activation. The second also leaves many
// small ones, which each later buffer must pass, so it is only for graphs in which that costs little.
ArenaLayout plan_arena(const std::vector<Lifetime>& lifetimes) {
  constexpr std::size_t most_by_area = 4096;
  std::vector<std::size_t> used;
  for (std::size_t i = 0; i < lifetimes.size(); ++i) {
    if (lifetimes[i].first <= lifetimes[i].last && lifetimes[i].bytes != 0) used.push_back(i);
  }
  const auto heaviest_first = [&](double (*weight)(const Lifetime&)) {
    std::vector<std::size_t> order = used;
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t buffer) { return weight(lifetimes[buffer]); });
    return place_in_order(lifetimes, order);
  };
  ArenaLayout by_size = heaviest_first([](const Lifetime& one) { return static_cast<double>(one.bytes); });
  if (used.size() > most_by_area) return by_size;
  ArenaLayout by_area = heaviest_first([](const Lifetime& one) {
    return static_cast<double>(one.bytes) * static_cast<double>(one.last - one.first + 1);
  });
  return std::move(by_area.bytes < by_size.bytes ? by_area : by_size);
}

void prolong(std::vector<Lifetime>& lifetimes, std::int32_t kernels) {
  if (kernels == 0 || lifetimes.empty()) return;
  const std::int64_t end = std::ranges::max(lifetimes, {}, &Lifetime::last).last + 1;
  std::vector<std::int64_t> in_use(end + 1);
  for (const auto& [bytes, first, last] : lifetimes) {
    in_use[first] += bytes;
    in_use[last + 1] -= bytes;
  }
  std::partial_sum(in_use.begin(), in_use.end(), in_use.begin());
  const std::int64_t peak = std::ranges::max(in_use);
  for (auto& [bytes, first, last] : lifetimes) {
    if (last >= first && kernels == std::numeric_limits<std::int32_t>::max()) last = end;
    const std::int64_t wanted = last < first ? last : std::min(last + kernels, end);
    while (last < wanted && in_use[last + 1] + bytes <= peak) in_use[++last] += bytes;
    // Where much is free, as it is for an optimizer, chains of small kernels can then run side by side.
    const std::int64_t far =
        last < first || 64 * bytes > peak ? last : std::min(last + (128 * std::int64_t{kernels}), end);
    while (last < far && 2 * (in_use[last + 1] + bytes) <= peak) in_use[++last] += bytes;
  }
}

std::int64_t aligned_bytes(std::int64_t bytes) {
  return (bytes + backend::alignment - 1) / backend::alignment * backend::alignment;
}

}  // namespace oribi::detail
