#include "gradient_sum.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "apply.hpp"

namespace oribi::detail {
namespace {

Tensor padded(const Tensor& values, const backend::Region& region, const Shape& whole) {
  return apply({backend::Op::pad, {values}, {{whole, values.dtype()}}, attributes(region)});
}

/// Entry i of the axis is added to entry `places[i]` of zeros.
Tensor scattered(const Tensor& values, int axis, const std::vector<std::int32_t>& places, Shape whole) {
  std::vector<int> swap(whole.rank());
  std::iota(swap.begin(), swap.end(), 0);
  std::swap(swap[0], swap[axis]);
  std::swap(whole[0], whole[axis]);
  const auto swapped = [&](const Tensor& x) { return axis == 0 ? x : transpose(x, swap); };
  const Tensor indices({std::ssize(places)}, places);
  return swapped(apply({backend::Op::take_grad, {swapped(values), indices}, {{whole, values.dtype()}}}));
}

}  // namespace

void GradientSum::add(const Tensor& term) { total_ = total_.defined() ? total_ + term : term; }

void GradientSum::add(const Tensor& values, const backend::Region& region, const Shape& whole) {
  std::vector<int> cut;
  for (int axis = 0; axis < whole.rank(); ++axis) {
    if (values.shape()[axis] != whole[axis] || region.step[axis] != 1) cut.push_back(axis);
  }
  if (cut.empty()) return add(values);
  if (values.size() == 0) return;
  if (cut.size() > 1 || whole[cut[0]] > std::numeric_limits<std::int32_t>::max())
    return add(padded(values, region, whole));
  whole_ = whole;
  pieces_[cut[0]].push_back({values, region});
  values_held_ += values.size();
  // Slices may overlap, and their gradients should not pile up in memory.
  if (values_held_ > 2 * whole.size()) total();
}

Tensor GradientSum::total() {
  for (auto& [axis, pieces] : pieces_) join(axis, pieces);
  pieces_.clear();
  values_held_ = 0;
  return total_;
}

void GradientSum::join(int axis, std::vector<Piece>& pieces) {
  constexpr std::size_t most_padded = 4;
  std::ranges::stable_sort(pieces, {}, [=](const Piece& piece) { return piece.region.start[axis]; });
  std::vector<Tensor> values;
  std::vector<std::int32_t> places;
  for (const auto& [part, region] : pieces) {
    values.push_back(part);
    for (std::int64_t i = 0; i < part.shape()[axis]; ++i)
      places.push_back(static_cast<std::int32_t>(region.start[axis] + (i * region.step[axis])));
  }
  const auto jumps = [](std::int32_t place, std::int32_t next) { return next != place + 1; };
  if (pieces.size() > 1 && std::ranges::adjacent_find(places, jumps) == places.end()) {
    backend::Region run;
    run.start[axis] = places[0];
    const Tensor joined = concatenate(values, axis);
    add(joined.shape() == whole_ ? joined : padded(joined, run, whole_));
  } else if (pieces.size() > most_padded) {
    add(scattered(concatenate(values, axis), axis, places, whole_));
  } else {
    for (const auto& [part, region] : pieces) add(padded(part, region, whole_));
  }
}

}  // namespace oribi::detail
