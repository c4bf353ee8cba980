// Keras 3's update rules for one element, shared by host and device kernels.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "oribi/backend/ops.hpp"

namespace oribi::backend {

// A GPU's exact float division and root are long routines, and longer still for the denormals that old slots decay to.
// Its quick ones err by at most 2 units in the last place.
template <class F>
ORIBI_HOST_DEVICE F quotient(F a, F b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<F, float>) {
    asm("div.full.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
  } else
#endif
    return a / b;
}

template <class F>
ORIBI_HOST_DEVICE F root(F x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<F, float>) {
    asm("sqrt.approx.f32 %0, %0;" : "+f"(x));
    return x;
  } else
#endif
    return std::sqrt(x);
}

/// The constants of one step, worked out once and then applied to every element.
template <class F>
struct UpdateStep {
  F rate, decay, momentum, rho, momentum_rest, rho_rest, epsilon;
  bool nesterov, has_momentum;

  ORIBI_HOST_DEVICE UpdateStep(const Update& update, std::int64_t step, double learning_rate)
      : rate(static_cast<F>(learning_rate * bias_correction(update, static_cast<double>(step)))),
        decay(static_cast<F>(learning_rate * update.weight_decay)),
        momentum(static_cast<F>(update.momentum)),
        rho(static_cast<F>(update.rho)),
        momentum_rest(static_cast<F>(1 - update.momentum)),
        rho_rest(static_cast<F>(1 - update.rho)),
        epsilon(static_cast<F>(update.epsilon)),
        nesterov(update.nesterov != 0),
        has_momentum(update.momentum != 0) {}

  /// The last three are the weight's slots, in Keras's order. For one that the rule lacks, pass a zero and drop it.
  template <Rule rule>
  ORIBI_HOST_DEVICE void apply(F gradient, F& weight, F& first, F& second, F& third) const {
    weight -= decay * weight;
    if constexpr (rule == Rule::sgd) {
      first = momentum * first - rate * gradient;
      weight += nesterov ? momentum * first - rate * gradient : first;
    } else if constexpr (rule == Rule::adam || rule == Rule::amsgrad) {
      first += (gradient - first) * momentum_rest;
      second += (gradient * gradient - second) * rho_rest;
      if constexpr (rule == Rule::amsgrad) third = third > second ? third : second;
      weight -= quotient(rate * first, root(rule == Rule::amsgrad ? third : second) + epsilon);
    } else if constexpr (rule == Rule::adagrad) {
      first += gradient * gradient;
      weight -= quotient(rate * gradient, root(first + epsilon));
    } else if constexpr (rule == Rule::centered_rmsprop) {
      // The average gradient is the last slot, which is the second when there is no momentum.
      first = rho * first + rho_rest * gradient * gradient;
      third = rho * (has_momentum ? third : second) + rho_rest * gradient;
      const F delta = momentum * second + quotient(rate * gradient, root(first - third * third + epsilon));
      second = has_momentum ? delta : third;
      weight -= delta;
    } else if constexpr (rule == Rule::adadelta) {
      first = rho * first + rho_rest * gradient * gradient;
      const F delta = quotient(gradient * root(second + epsilon), root(first + epsilon));
      second = rho * second + rho_rest * delta * delta;
      weight -= rate * delta;
    } else {
      first = rho * first + rho_rest * gradient * gradient;
      second = momentum * second + quotient(rate * gradient, root(first + epsilon));
      weight -= second;
    }
  }

 private:
  ORIBI_HOST_DEVICE static double bias_correction(const Update& update, double step) {
    if (update.rule != Rule::adam && update.rule != Rule::amsgrad) return 1;
    return std::sqrt(1 - std::pow(update.rho, step)) / (1 - std::pow(update.momentum, step));
  }
};

/// Calls `function.template operator()<rule>()`, so that the rule is a constant inside a kernel's loop.
template <class Function>
void dispatch_rule(Rule rule, Function&& function) {
  switch (rule) {
    case Rule::sgd:
      return function.template operator()<Rule::sgd>();
    case Rule::adam:
      return function.template operator()<Rule::adam>();
    case Rule::adadelta:
      return function.template operator()<Rule::adadelta>();
    case Rule::rmsprop:
      return function.template operator()<Rule::rmsprop>();
    case Rule::amsgrad:
      return function.template operator()<Rule::amsgrad>();
    case Rule::adagrad:
      return function.template operator()<Rule::adagrad>();
    case Rule::centered_rmsprop:
      return function.template operator()<Rule::centered_rmsprop>();
  }
}

}  // namespace oribi::backend
