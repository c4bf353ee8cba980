#pragma once

#include <functional>
#include <string>

#include "oribi/config.hpp"
#include "oribi/tensor.hpp"

namespace oribi::detail {

/// What becomes of a weight after each update: Keras's NonNeg, MaxNorm, UnitNorm or MinMaxNorm.
class Constraint {
 public:
  /// `refusal` is what `check` throws if the config is none of those.
  Constraint(const Config& config, std::string refusal);

  bool is_implemented() const { return function_ != nullptr; }
  void check() const;
  Tensor operator()(const Tensor& weight) const { return function_(weight); }

 private:
  std::function<Tensor(const Tensor&)> function_;
  std::string refusal_;
};

}  // namespace oribi::detail
