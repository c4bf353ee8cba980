#include <limits>

#include "kernels/kernels.hpp"
#include "kernels/launch.cuh"

namespace oribi::cuda {
namespace {

enum class SoftmaxResult : std::uint8_t { probabilities, logarithms, loss, loss_gradient };

/// One warp to a row.
template <class F>
struct SoftmaxBody {
  SoftmaxResult result;
  const F* logits;
  const std::int32_t* labels;
  const F* targets;  ///< In place of the labels.
  const F* dloss;
  F* y;
  std::int64_t classes;

  __device__ void operator()(std::int64_t thread) const {
    const std::int64_t row = thread / 32;
    const int lane = static_cast<int>(thread % 32);
    const F* x = logits + row * classes;
    F largest = -std::numeric_limits<F>::infinity();
    for (std::int64_t i = lane; i < classes; i += 32) largest = fmax(largest, x[i]);
    largest = warp_fold(largest, [](F a, F b) { return fmax(a, b); });
    F total = 0;
    for (std::int64_t i = lane; i < classes; i += 32) total += exp(x[i] - largest);
    total = warp_sum(total);

    F weighted = 1;  // For the gradient, the sum of the targets; else the loss.
    const F* own_targets = targets != nullptr ? targets + row * classes : nullptr;
    if (targets != nullptr) {
      weighted = 0;
      for (std::int64_t i = lane; i < classes; i += 32)
        weighted += own_targets[i] * (result == SoftmaxResult::loss ? log(total) - (x[i] - largest) : 1);
      weighted = warp_sum(weighted);
    }

    const std::int64_t label = labels != nullptr ? labels[row] : -1;
    if (result == SoftmaxResult::loss) {
      const bool is_valid = label >= 0 && label < classes;
      const F at_label = is_valid ? log(total) - (x[label] - largest) : std::numeric_limits<F>::quiet_NaN();
      if (lane == 0) y[row] = targets != nullptr ? weighted : at_label;
      return;
    }
    for (std::int64_t i = lane; i < classes; i += 32) {
      F value = result == SoftmaxResult::logarithms ? x[i] - largest - log(total) : exp(x[i] - largest) / total;
      if (result == SoftmaxResult::loss_gradient)
        value = dloss[row] * (value * weighted - (targets != nullptr ? own_targets[i] : F(i == label)));
      y[row * classes + i] = value;
    }
  }
};

void launch_rows(SoftmaxResult result, const Operand& logits, const Operand& labels, const Operand& dloss,
                 const Operand& y, const Launch& launch) {
  const bool are_targets = labels.type != Type::int32;
  dispatch_float(y.type, [&]<class F>() {
    for_each_index(
        logits.size() / logits.last_dim() * 32, launch,
        SoftmaxBody<F>{result, launch.data<F>(logits), launch.data<std::int32_t>(are_targets ? Operand() : labels),
                       launch.data<F>(are_targets ? labels : Operand()), launch.data<F>(dloss), launch.data<F>(y),
                       logits.last_dim()});
  });
}

}  // namespace

void launch_softmax(const OpArguments& op, const Launch& launch) {
  launch_rows(SoftmaxResult::probabilities, op.inputs[0], {}, {}, op.outputs[0], launch);
}

void launch_log_softmax(const OpArguments& op, const Launch& launch) {
  launch_rows(SoftmaxResult::logarithms, op.inputs[0], {}, {}, op.outputs[0], launch);
}

void launch_softmax_cross_entropy(const OpArguments& op, const Launch& launch) {
  launch_rows(SoftmaxResult::loss, op.inputs[0], op.inputs[1], {}, op.outputs[0], launch);
}

void launch_softmax_cross_entropy_grad(const OpArguments& op, const Launch& launch) {
  launch_rows(SoftmaxResult::loss_gradient, op.inputs[1], op.inputs[2], op.inputs[0], op.outputs[0], launch);
}

}  // namespace oribi::cuda
