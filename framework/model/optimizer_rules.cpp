#include "optimizer_rules.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "gradients.hpp"
#include "optimizer_state.hpp"
#include "oribi/detail/utf8.hpp"
#include "oribi/ops.hpp"

namespace oribi::detail {
namespace {

using Slots = const std::vector<Tensor>&;

template <std::size_t count>
std::vector<Shape> like_the_weight(const OptimizerState& /*state*/, const Tensor& weight) {
  return std::vector<Shape>(count, weight.shape());
}

/// Assigns the value, and gives it.
Tensor stored(const Tensor& slot, const Tensor& value) {
  slot.assign(value);
  return value;
}

Tensor blended(const Tensor& slot, const Tensor& value, double kept) {
  return stored(slot, slot + (value - slot) * (1 - kept));
}

/// What a moving mean that started at 0 is too small by.
Tensor bias_of(const RuleStep& step, double kept) { return 1 - power(kept, step.number); }

Tensor norm_of(const Tensor& x) { return sqrt(sum(square(x))); }
Tensor root_mean_square(const Tensor& x) { return sqrt(mean(square(x))); }

ComposedRule::Update prepare_adamax(const RuleStep& step) {
  const Tensor rate = step.narrowed(step.rate / bias_of(step, step["beta_1"]));
  return [=](const Tensor& gradient, const Tensor& weight, Slots slots) {
    const Tensor largest = stored(slots[1], maximum(slots[1] * step["beta_2"], abs(gradient)));
    return weight - rate * blended(slots[0], gradient, step["beta_1"]) / (largest + step["epsilon"]);
  };
}

ComposedRule::Update prepare_nadam(const RuleStep& step) {
  // The product of all momenta so far is a function of the step, so it needs no state. It settles within the table.
  std::vector<double> products(1000, 1);
  for (std::size_t i = 1; i < products.size(); ++i) products[i] = products[i - 1] * (1 - 0.5 * std::pow(0.96, i));
  const Tensor place = cast(minimum(step.number, static_cast<double>(products.size() - 1)), DType::int32);
  const Tensor product = power(step["beta_1"], step.number) * take(Tensor({std::ssize(products)}, products), place);
  const auto momentum_at = [&](const Tensor& number) { return step["beta_1"] * (1 - 0.5 * power(0.96, number)); };
  const Tensor next = momentum_at(step.number + 1);
  const Tensor for_mean = step.narrowed(step.rate * next / (1 - product * next));
  const Tensor for_gradient = step.narrowed(step.rate * (1 - momentum_at(step.number)) / (1 - product));
  const Tensor bias = step.narrowed(bias_of(step, step["beta_2"]));
  return [=](const Tensor& gradient, const Tensor& weight, Slots slots) {
    const Tensor ahead = for_mean * blended(slots[0], gradient, step["beta_1"]) + for_gradient * gradient;
    return weight - ahead / (sqrt(blended(slots[1], square(gradient), step["beta_2"]) / bias) + step["epsilon"]);
  };
}

ComposedRule::Update prepare_lamb(const RuleStep& step) {
  const Tensor rate = step.narrowed(step.rate);
  const Tensor first_bias = step.narrowed(bias_of(step, step["beta_1"]));
  const Tensor second_bias = step.narrowed(bias_of(step, step["beta_2"]));
  return [=](const Tensor& gradient, const Tensor& weight, Slots slots) {
    const Tensor spread = sqrt(blended(slots[1], square(gradient), step["beta_2"]) / second_bias) + step["epsilon"];
    const Tensor change = blended(slots[0], gradient, step["beta_1"]) / first_bias / spread;
    const Tensor size = norm_of(weight);
    const Tensor length = norm_of(change);
    return weight - where(minimum(size, length), size / length, 1) * rate * change;
  };
}

ComposedRule::Update prepare_lion(const RuleStep& step) {
  return [step, rate = step.narrowed(step.rate)](const Tensor& gradient, const Tensor& weight, Slots slots) {
    const Tensor next = weight - rate * sign(slots[0] * step["beta_1"] + gradient * (1 - step["beta_1"]));
    blended(slots[0], gradient, step["beta_2"]);
    return next;
  };
}

/// The mean squares of the rows, of the columns, and of each value. Keras keeps the first two for a vector too.
std::vector<Shape> adafactor_slots(const OptimizerState& /*state*/, const Tensor& weight) {
  const Shape& shape = weight.shape();
  return {weight.rank() < 2 ? Shape() : shape.erase(-1), weight.rank() < 2 ? Shape() : shape.erase(-2), shape};
}

ComposedRule::Update prepare_adafactor(const RuleStep& step) {
  const Tensor rate = step.narrowed(minimum(step.rate, 1 / sqrt(step.number)));
  const Tensor fresh = step.narrowed(power(step.number, step["beta_2_decay"]));
  return [=](const Tensor& gradient, const Tensor& weight, Slots slots) {
    const auto averaged = [&](const Tensor& slot, const Tensor& value) {
      return stored(slot, (1 - fresh) * slot + fresh * value);
    };
    Tensor squares = square(gradient) + step["epsilon_1"];
    if (weight.rank() < 2) {
      squares = averaged(slots[2], squares);
    } else {
      const Tensor rows = averaged(slots[0], mean(squares, -1));
      const Tensor columns = averaged(slots[1], mean(squares, -2));
      squares = stored(slots[2], expand_dims(rows / mean(rows, -1, true), -1) * expand_dims(columns, -2));
    }
    // A row and a column that never had a gradient leave 0 / 0 in float32.
    const Tensor change = where(gradient, gradient / sqrt(squares), 0);
    const Tensor size = maximum(root_mean_square(weight), step["epsilon_2"]) * rate;
    return weight - change * (size / maximum(root_mean_square(change) / step["clip_threshold"], 1));
  };
}

ComposedRule::Update prepare_ftrl(const RuleStep& step) {
  // The slots are the sum of squares and the linear term.
  return [step, rate = step.narrowed(step.rate)](const Tensor& gradient, const Tensor& weight, Slots slots) {
    const Tensor before = power(slots[0], -step["learning_rate_power"]);
    const Tensor after = power(stored(slots[0], slots[0] + square(gradient)), -step["learning_rate_power"]);
    const Tensor shrunk = gradient + weight * (2 * step["l2_shrinkage_regularization_strength"]);
    const Tensor linear = stored(slots[1], slots[1] + (shrunk - (after - before) / rate * weight));
    const double l1 = step["l1_regularization_strength"];
    return (clip(linear, -l1, l1) - linear) / ((after + step["beta"]) / rate + 2 * step["l2_regularization_strength"]);
  };
}

/// A weight that gets AdamW has a second one.
std::vector<Shape> muon_slots(const OptimizerState& state, const Tensor& weight) {
  const bool skips_embeddings = state.config["config"]["exclude_embeddings"].as_bool();
  const bool is_matrix =
      weight.rank() == 2 || (weight.rank() > 2 && state.config["config"]["flatten_kernels"].as_bool());
  const bool needs_path = is_matrix && (skips_embeddings || !state.not_orthogonalized.empty());
  const std::string path = needs_path ? state.path_of(weight) : "";
  const bool is_excluded =
      !is_matrix || (skips_embeddings && ascii_lower(path).find("embedding") != std::string::npos) ||
      std::ranges::any_of(state.not_orthogonalized, [&](const NamePattern& one) { return one.is_found_in(path); });
  return std::vector<Shape>(is_excluded ? 2 : 1, weight.shape());
}

/// By Newton and Schulz's iteration, which takes all singular values to about 1.
Tensor orthogonalized(const RuleStep& step, const Tensor& matrix) {
  const bool is_tall = matrix.shape()[0] > matrix.shape()[1];
  Tensor x = matrix / (norm_of(matrix) + 1e-7);
  for (std::int64_t i = 0; i < step.settings["ns_steps"].as_integer(); ++i) {
    const Tensor gram = matrix_product(x, is_tall, x, !is_tall);
    const Tensor factor = gram * step["muon_b"] + matmul(gram, gram) * step["muon_c"];
    x = x * step["muon_a"] + (is_tall ? matmul(x, factor) : matmul(factor, x));
  }
  return x;
}

ComposedRule::Update prepare_muon(const RuleStep& step) {
  const Tensor rate = step.narrowed(step.rate);
  const Tensor adam_rate = step.narrowed(step.rate * step["adam_lr_ratio"] * sqrt(bias_of(step, step["adam_beta_2"])) /
                                         bias_of(step, step["adam_beta_1"]));
  return [=](const Tensor& gradient, const Tensor& weight, Slots slots) {
    if (slots.size() == 2) {
      const Tensor spread = sqrt(blended(slots[1], square(gradient), step["adam_beta_2"])) + step["epsilon"];
      return weight - adam_rate * blended(slots[0], gradient, step["adam_beta_1"]) / spread;
    }
    const Tensor momentum = stored(slots[0], slots[0] * step["momentum"] + gradient);
    const Tensor direction = step.settings["nesterov"].as_bool() ? gradient + momentum * step["momentum"] : momentum;
    const Tensor matrix = reshape(direction, {-1, weight.shape()[-1]});
    const auto longer = static_cast<double>(std::max(matrix.shape()[0], matrix.shape()[1]));
    const double scale = step.settings.has("rms_rate") ? std::sqrt(longer) * step["rms_rate"] : 1;
    return weight - reshape(orthogonalized(step, matrix), weight.shape()) * (rate * scale);
  };
}

}  // namespace

Tensor RuleStep::narrowed(const Tensor& scalar) const { return cast(scalar, dtype); }

const ComposedRule adafactor_rule{adafactor_slots, prepare_adafactor};
const ComposedRule adamax_rule{like_the_weight<2>, prepare_adamax};
const ComposedRule ftrl_rule{like_the_weight<2>, prepare_ftrl};
const ComposedRule lamb_rule{like_the_weight<2>, prepare_lamb};
const ComposedRule lion_rule{like_the_weight<1>, prepare_lion};
const ComposedRule muon_rule{muon_slots, prepare_muon};
const ComposedRule nadam_rule{like_the_weight<2>, prepare_nadam};

}  // namespace oribi::detail
