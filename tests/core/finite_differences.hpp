#pragma once

#include <functional>
#include <vector>

#include "oribi/oribi.hpp"
#include "support/testing.hpp"

namespace oribi::testing {

/// Holds the first and second derivatives of sum(sin(function(x))) to finite differences, eagerly and traced.
inline void check_derivatives(const Shape& shape, const std::function<Tensor(const Tensor&)>& function) {
  if (!has_float64()) return;
  constexpr double step = 1e-6;
  Random random(7);
  const auto draw = [&] { return random.uniform_tensor(shape, -2, 2, DType::float64).to(default_device()); };
  const Tensor point = draw();
  const Tensor direction = draw();
  const auto at = [&](double distance) { return (point + direction * distance).set_requires_grad(); };
  const TensorFunction derivatives = [&](const std::vector<Tensor>& x) {
    const Tensor value = sum(sin(function(x[0])));
    const Tensor slope = gradients(value, x)[0];
    return std::vector{value, slope, gradients(sum(slope * direction), x)[0]};
  };
  const std::vector<Tensor> ahead = derivatives({at(step)});
  const std::vector<Tensor> behind = derivatives({at(-step)});
  for (const std::vector<Tensor>& here : {derivatives({at(0)}), trace(derivatives, {at(0)})({point})}) {
    check_close(sum(here[1] * direction), (ahead[0] - behind[0]) / (2 * step), 1e-6);
    check_close(here[2], (ahead[1] - behind[1]) / (2 * step), 1e-6);
  }
}

}  // namespace oribi::testing
