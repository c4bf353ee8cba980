#pragma once

#include <cstdint>
#include <string>

#include "kernels/constants.hpp"
#include "runtime.hpp"

namespace oribi::cuda {

/// One of the three products of y = conv(x, w). A dense layer is the case of 1x1 images.
struct Convolution {
  Pass pass = Pass::forward;
  BufferView x, w,
      y;  ///< Rank 4. The one that the pass computes stands for its gradient, like y in both backward passes.
  Window window;

  /// What the window slides over, and what that is multiplied by.
  const BufferView& left() const { return pass == Pass::grad_input ? y : x; }
  const BufferView& right() const { return pass == Pass::grad_filter ? y : w; }
  const BufferView& result() const {
    if (pass == Pass::forward) return y;
    return pass == Pass::grad_input ? x : w;
  }
  std::int64_t phases() const { return pass == Pass::grad_input ? window.stride_h * window.stride_w : 1; }
  double flops() const {
    return 2.0 * static_cast<double>(y.size()) * static_cast<double>(w.size()) / static_cast<double>(w.dims[3]);
  }
  /// All that the choice of an algorithm depends on, as one word.
  std::string signature() const;
};

/// Whether the options ask for the same bits from this pass on every run.
bool must_repeat(Pass pass, const Options& options);

/// The same with zeros added below and right of x until the padding is alike on both sides.
Convolution evenly_padded(Convolution conv);

/// The cells of a strided input gradient that lie a whole number of strides apart are a phase. Each phase is an input
/// gradient without strides, with some of the taps; this is the shape that they share. Anything else is its own phase.
Convolution phase_of(Convolution conv);

/// From a conv2d node, grouped or not, one of its gradients, or a rank-2 matmul with at most one transposed operand.
Convolution convolution_of(const Node& node);

}  // namespace oribi::cuda
