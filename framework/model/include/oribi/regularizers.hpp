#pragma once

#include "oribi/config.hpp"
#include "oribi/export.h"
#include "oribi/tensor.hpp"

namespace oribi {

/// A penalty on a weight that training adds to the loss: l1 * sum(|w|) + l2 * sum(w * w).
class ORIBI_API Regularizer {
 public:
  /// No penalty.
  Regularizer() = default;
  Regularizer(double l1, double l2);
  static Regularizer from_config(const Config& config);

  bool is_none() const { return l1_ == 0 && l2_ == 0; }
  Tensor operator()(const Tensor& weight) const;
  Config config() const;

 private:
  double l1_ = 0;
  double l2_ = 0;
};

namespace regularizers {
// NOLINTBEGIN(readability-identifier-naming): these read as Keras's classes.
inline Regularizer L1(double l1 = 0.01) { return {l1, 0}; }
inline Regularizer L2(double l2 = 0.01) { return {0, l2}; }
inline Regularizer L1L2(double l1, double l2) { return {l1, l2}; }
// NOLINTEND(readability-identifier-naming)
}  // namespace regularizers

}  // namespace oribi
