#include <utility>

#include "apply.hpp"
#include "oribi/autograd.hpp"

namespace oribi {
namespace {

/// As the tape needs it: with the input's shape and type, and on its device.
Tensor checked_custom_gradient(const Tensor& part, const detail::Backward& b, std::size_t position) {
  const Tensor& input = b.inputs[position];
  if (part.shape() != input.shape()) {
    detail::fail("custom_gradient: input ", position, " has shape ", input.shape(), ", but its gradient has ",
                 part.shape());
  }
  Tensor typed = cast(part, input.dtype());
  if (detail::tapes_backward_pass()) {
    // The user's function may work from values that autograd knows nothing of.
    std::vector<Tensor> reads = b.inputs;
    reads.push_back(b.dy);
    typed = stop_gradient(typed);
    detail::record_gradient(reads, {typed}, [](const detail::Backward& /*unused*/) -> std::vector<Tensor> {
      detail::fail(
          "gradients: this is a second derivative, but a custom_gradient, a part of the first, has no gradient; ",
          "if the first is meant as a constant, pass it to stop_gradient");
    });
  }
  return detail::is_traced(typed) ? typed : typed.to(input.device());
}

}  // namespace

Tensor custom_gradient(const Tensor& result, TensorList inputs,
                       std::function<std::vector<Tensor>(const Tensor&)> gradient) {
  if (!gradient) detail::fail("custom_gradient: the function is empty");
  Tensor output = stop_gradient(result);
  detail::record_gradient({inputs.begin(), inputs.end()}, {output},
                          [gradient = std::move(gradient)](const detail::Backward& b) {
                            std::vector<Tensor> parts = gradient(b.dy);
                            if (parts.size() != b.inputs.size()) {
                              detail::fail("custom_gradient: there are ", b.inputs.size(),
                                           " inputs, but the function gives ", parts.size(), " gradients");
                            }
                            for (std::size_t i = 0; i < parts.size(); ++i) {
                              if (b.needs[i] && parts[i].defined()) parts[i] = checked_custom_gradient(parts[i], b, i);
                            }
                            return parts;
                          });
  return output;
}

}  // namespace oribi
