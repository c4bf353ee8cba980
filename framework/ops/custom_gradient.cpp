#include <utility>

#include "ops/apply.hpp"
#include "oribi/autograd.hpp"

namespace oribi {
namespace {

/// As the tape needs it: with the input's shape and type, and on its device.
Tensor checked_custom_gradient(const Tensor& part, const Tensor& input, std::size_t position) {
  if (part.shape() != input.shape()) {
    detail::fail("custom_gradient: input ", position, " has shape ", input.shape(), ", but its gradient has ",
                 part.shape());
  }
  const Tensor typed = cast(part, input.dtype());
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
                              if (b.needs[i] && parts[i].defined())
                                parts[i] = checked_custom_gradient(parts[i], b.inputs[i], i);
                            }
                            return parts;
                          });
  return output;
}

}  // namespace oribi
