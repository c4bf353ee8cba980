#pragma once

#include <functional>
#include <vector>

#include "oribi/export.h"
#include "oribi/tensor.hpp"

namespace oribi {

/// The gradient of the one-element `loss` by each of `sources`: weights, tensors marked with `set_requires_grad`, or
/// results computed from them. A source that the loss does not depend on gets zeros.
///
/// A gradient can be differentiated in turn. Outside a trace, that holds during this thread's next 16 calls and while
/// `loss` is alive. oribi keeps it alive if its graph holds at most 4 MiB, or is the latest larger one whose sources
/// are no layer's weights. Else that throws, as it does for an op without a second derivative.
ORIBI_API std::vector<Tensor> gradients(const Tensor& loss, const std::vector<Tensor>& sources);

/// The same for sum(output * upstream), where `upstream` has the output's shape.
ORIBI_API std::vector<Tensor> gradients(const Tensor& output, const std::vector<Tensor>& sources,
                                        const Tensor& upstream);

/// The same values, through which no gradient flows.
ORIBI_API Tensor stop_gradient(const Tensor& x);

/// The values of `result`, which was computed from `inputs`, with a gradient of your own. From the result's gradient,
/// `gradient` gives one for each input, or an undefined tensor for none.
ORIBI_API Tensor custom_gradient(const Tensor& result, TensorList inputs,
                                 std::function<std::vector<Tensor>(const Tensor& upstream)> gradient);

/// While one exists, its thread records nothing for `gradients`.
class ORIBI_API NoGrad {
 public:
  NoGrad();
  NoGrad(const NoGrad&) = delete;
  NoGrad& operator=(const NoGrad&) = delete;
  ~NoGrad();

 private:
  bool was_recording_;
};

}  // namespace oribi
