#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "oribi/backend/attributes.hpp"
#include "oribi/tensor.hpp"

namespace oribi::detail {

/// The gradient of one tensor, as its terms come in. Those of its slices are collected and joined at once, so that they
/// cost their own size, and not each that of the whole.
class GradientSum {
 public:
  void add(const Tensor& term);
  /// A term that is `values` in that region of a tensor of shape `whole`, and zero elsewhere.
  void add(const Tensor& values, const backend::Region& region, const Shape& whole);
  /// Undefined without terms.
  Tensor total();

 private:
  struct Piece {
    Tensor values;
    backend::Region region;
  };

  void join(int axis, std::vector<Piece>& pieces);

  Tensor total_;
  Shape whole_;
  std::map<int, std::vector<Piece>> pieces_;  ///< By the one axis that they were cut from.
  std::int64_t values_held_ = 0;
};

}  // namespace oribi::detail
