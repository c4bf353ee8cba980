// Batch normalization, with the ReLU and the 2x2 max pool that often follow it.
#pragma once

#include "kernels/tail.hpp"

namespace oribi::cuda {

struct Moments {
  struct Statistic {
    Operand values;
    Operand averages{};  ///< If present, the moving averages that they go into.
    double momentum = 0;
  };
  Operand x;
  Statistic mean, variance;
  Operand scratch;
};

struct Normalization {
  Operand x, mean, variance, gamma, beta;
  BatchNorm settings;
  Operand winner{};  ///< Of the pool, if there is one. All is then packed, and the images' sides are even.

  /// The kernels take rows four at a time: a window of the pool, or else neighbours.
  std::int64_t row_groups() const { return ceil_div(x.size() / x.last_dim(), 4); }
};

/// Whether its channels can be taken four at a time.
bool is_packed(const Normalization& normalization);

/// What is not needed is absent.
struct NormalizationGradient {
  Normalization forward;
  bool gated = false;  ///< dy still has to pass the ReLU, whose input is computed again from x.
  Operand dy{};        ///< Of the same type as x; pooled, if there is a winner.
  Operand dgamma{}, dbeta{};
  Operand scratch{};  ///< For those two.
  Tail dx{};
};

void launch_moments(const Moments& moments, const Launch& launch);
void launch_batch_norm(const Normalization& normalization, const Tail& tail, const Launch& launch);
void launch_batch_norm_grad_scale(const NormalizationGradient& gradient, const Launch& launch);
void launch_batch_norm_grad_input(const NormalizationGradient& gradient, const Launch& launch);

}  // namespace oribi::cuda
