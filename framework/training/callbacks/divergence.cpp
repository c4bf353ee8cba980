#include "oribi/detail/divergence.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "oribi/autograd.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/model.hpp"
#include "oribi/ops.hpp"

namespace oribi::detail {
namespace {

/// False for NaN too.
bool is_below_infinity(const Tensor& values) {
  return !is_floating(values.dtype()) || values.size() == 0 ||
         min(less(values, std::numeric_limits<double>::infinity())).item() != 0;
}

}  // namespace

std::string divergence_of(const Model& model, const Logs& logs) {
  if (logs.contains("loss") && !std::isfinite(logs["loss"])) return text("the loss is ", logs["loss"]);
  // The loss does not show what the last step did. A weight that is not trained may be a mask, which holds -inf.
  const NoGrad no_grad;
  const bool is_sound = std::ranges::all_of(model.non_trainable_weights(), is_below_infinity) &&
                        std::ranges::all_of(model.trainable_weights(),
                                            [](const Tensor& weight) { return is_below_infinity(abs(weight)); });
  return is_sound ? "" : "a weight is no longer finite";
}

}  // namespace oribi::detail
