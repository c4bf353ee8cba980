// The optimizer's rule, for the kernels that apply it.
#pragma once

#include <cmath>

#include "kernels/launch.cuh"
#include "kernels/optimizer.hpp"
#include "oribi/backend/optimizer_math.hpp"

namespace oribi::cuda {

/// A weight and its slots.
template <class F>
struct WeightState {
  F* weight = nullptr;
  F* slots[max_slots]{};

  WeightState() = default;
  WeightState(const WeightUpdate& entry, const Launch& launch)
      : weight(launch.data<F>(entry.weight)),
        slots{launch.data<F>(entry.slots[0]), launch.data<F>(entry.slots[1]), launch.data<F>(entry.slots[2])} {}

  template <int V>
  struct Loaded {
    Pack<F, V> weight, slots[max_slots];

    template <Rule rule>
    __device__ void apply(const UpdateStep<F>& step, const Pack<F, V>& gradient) {
#pragma unroll
      for (int i = 0; i < V; ++i)
        step.template apply<rule>(gradient[i], weight[i], slots[0][i], slots[1][i], slots[2][i]);
    }
  };

  template <int V>
  __device__ Loaded<V> fetch(std::int64_t index) const {
    Loaded<V> loaded{load<V>(weight + index), {}};
#pragma unroll
    for (int s = 0; s < max_slots; ++s) {
      if (slots[s] != nullptr) loaded.slots[s] = load<V>(slots[s] + index);
    }
    return loaded;
  }

  template <int V, int MostSlots = max_slots>
  __device__ void put(std::int64_t index, const Loaded<V>& loaded) const {
    store(weight + index, loaded.weight);
#pragma unroll
    for (int s = 0; s < MostSlots; ++s) {
      if (slots[s] != nullptr) store(slots[s] + index, loaded.slots[s]);
    }
  }
};

template <class F>
class DeviceUpdate {
 public:
  DeviceUpdate(const UpdateArguments& arguments, const Launch& launch)
      : constants_(arguments.update, 1, 1),
        rule_(arguments.update.rule),
        log_momentum_(static_cast<F>(std::log(arguments.update.momentum))),
        log_rho_(static_cast<F>(std::log(arguments.update.rho))),
        step_(launch.data<std::int64_t>(arguments.step)),
        rate_(launch.data<double>(arguments.rate)) {}

  struct Moment {
    std::int64_t step;
    double rate;
  };
  __device__ Moment now() const { return {*step_, *rate_}; }

  /// Adam's powers come from logarithms: pow in float64 would take longer than all the rest of a small kernel.
  __device__ UpdateStep<F> step_at(const Moment& moment) const {
    UpdateStep<F> step = constants_;
    step.rate = static_cast<F>(moment.rate);
    step.decay *= step.rate;
    if (rule_ == Rule::adam || rule_ == Rule::amsgrad) {
      const auto rest = [&](F logarithm) { return -expm1(static_cast<F>(moment.step) * logarithm); };
      step.rate *= quotient(root(rest(log_rho_)), rest(log_momentum_));
    }
    return step;
  }

  /// Calls `function.template operator()<rule>()`.
  template <int Number = 0, class Function>
  __device__ void with_rule(Function function) const {
    constexpr auto rule = static_cast<Rule>(Number);
    if constexpr (rule != Rule::centered_rmsprop) {
      if (rule != rule_) return with_rule<Number + 1>(function);
    }
    function.template operator()<rule>();
  }

  template <int V>
  __device__ void apply(const UpdateStep<F>& step, const Pack<F, V>& gradient,
                        typename WeightState<F>::template Loaded<V>& state) const {
    with_rule([&]<Rule rule>() { state.template apply<rule>(step, gradient); });
  }

 private:
  UpdateStep<F> constants_;  ///< For a rate of 1.
  Rule rule_;
  F log_momentum_, log_rho_;
  const std::int64_t* step_;
  const double* rate_;
};

}  // namespace oribi::cuda
