#include "oribi/losses.hpp"

#include <map>
#include <numbers>

#include "apply.hpp"
#include "function_config.hpp"
#include "oribi/detail/checks.hpp"
#include "oribi/detail/lasting.hpp"
#include "oribi/detail/mapped.hpp"
#include "targets.hpp"

namespace oribi {
namespace {

using detail::OutputActivation;

constexpr double loss_epsilon = 1e-7;

struct LossSettings {
  bool from_logits;
  double label_smoothing;
  double delta;
};

Tensor clip_probabilities(const Tensor& p) { return clip(p, loss_epsilon, 1 - loss_epsilon); }

/// The logits behind the predictions, or an undefined tensor if only probabilities are at hand.
Tensor logits_behind(const Tensor& y_pred, OutputActivation activation, const LossSettings& options) {
  if (y_pred.impl()->activation == activation) return y_pred.impl()->logits;
  return options.from_logits ? y_pred : Tensor();
}

Tensor smoothed(const Tensor& targets, double smoothing, std::int64_t classes) {
  return smoothing == 0 ? targets : affine(targets, 1 - smoothing, smoothing / static_cast<double>(classes));
}

Tensor categorical_crossentropy(const Tensor& y_true, const Tensor& y_pred, const LossSettings& options) {
  const Tensor targets = smoothed(detail::dense_targets("categorical_crossentropy", y_true, y_pred),
                                  options.label_smoothing, y_pred.shape()[-1]);
  const Tensor logits = logits_behind(y_pred, OutputActivation::softmax, options);
  if (logits.defined()) return softmax_cross_entropy(logits, targets);
  return -sum(targets * log(clip_probabilities(y_pred / sum(y_pred, -1, true))), -1);
}

Tensor sparse_crossentropy(const Tensor& y_true, const Tensor& y_pred, const LossSettings& options) {
  const Tensor labels = detail::sparse_targets("sparse_categorical_crossentropy", y_true, y_pred);
  if (options.label_smoothing != 0) {
    return categorical_crossentropy(one_hot(labels, y_pred.shape()[-1], y_pred.dtype()), y_pred, options);
  }
  const Tensor logits = logits_behind(y_pred, OutputActivation::softmax, options);
  return softmax_cross_entropy(logits.defined() ? logits : log(clip_probabilities(y_pred)), labels);
}

Tensor binary_crossentropy(const Tensor& y_true, const Tensor& y_pred, const LossSettings& options) {
  const Tensor targets =
      smoothed(detail::dense_targets("binary_crossentropy", y_true, y_pred), options.label_smoothing, 2);
  const Tensor logits = logits_behind(y_pred, OutputActivation::sigmoid, options);
  const Tensor p = logits.defined() ? Tensor() : clip_probabilities(y_pred);
  const Tensor if_true = targets * (logits.defined() ? softplus(-logits) : -log(p));
  const Tensor if_false = (1 - targets) * (logits.defined() ? softplus(logits) : -log(1 - p));
  return detail::mean_over_features(if_true + if_false);
}

Tensor mean_squared_error(const Tensor& y_true, const Tensor& y_pred, const LossSettings& /*options*/) {
  return detail::mean_over_features(square(y_pred - detail::dense_targets("mean_squared_error", y_true, y_pred)));
}

Tensor mean_absolute_error(const Tensor& y_true, const Tensor& y_pred, const LossSettings& /*options*/) {
  return detail::mean_over_features(abs(y_pred - detail::dense_targets("mean_absolute_error", y_true, y_pred)));
}

Tensor mean_absolute_percentage_error(const Tensor& y_true, const Tensor& y_pred, const LossSettings& /*options*/) {
  const Tensor targets = detail::dense_targets("mean_absolute_percentage_error", y_true, y_pred);
  return detail::mean_over_features(abs(targets - y_pred) / maximum(abs(targets), loss_epsilon)) * 100;
}

Tensor mean_squared_logarithmic_error(const Tensor& y_true, const Tensor& y_pred, const LossSettings& /*options*/) {
  const auto logarithm = [](const Tensor& x) { return log(maximum(x, loss_epsilon) + 1); };
  const Tensor wanted = logarithm(detail::dense_targets("mean_squared_logarithmic_error", y_true, y_pred));
  return detail::mean_over_features(square(logarithm(y_pred) - wanted));
}

Tensor huber_loss(const Tensor& y_true, const Tensor& y_pred, const LossSettings& options) {
  const Tensor error = y_pred - detail::dense_targets("huber", y_true, y_pred);
  const Tensor slope = clip(error, -options.delta, options.delta);
  return detail::mean_over_features(slope * (error - slope * 0.5));
}

Tensor log_cosh(const Tensor& y_true, const Tensor& y_pred, const LossSettings& /*options*/) {
  const Tensor error = y_pred - detail::dense_targets("log_cosh", y_true, y_pred);
  return detail::mean_over_features(error + softplus(error * -2) - std::numbers::ln2);
}

Tensor kl_divergence(const Tensor& y_true, const Tensor& y_pred, const LossSettings& /*options*/) {
  const Tensor targets = clip(detail::dense_targets("kl_divergence", y_true, y_pred), loss_epsilon, 1);
  return sum(targets * log(targets / clip(y_pred, loss_epsilon, 1)), -1);
}

using LossFunction = decltype(&mean_squared_error);

const std::map<std::string, LossFunction>& loss_functions() {
  return detail::lasting([] {
    return std::map<std::string, LossFunction>{{"binary_crossentropy", binary_crossentropy},
                                               {"categorical_crossentropy", categorical_crossentropy},
                                               {"huber", huber_loss},
                                               {"huber_loss", huber_loss},
                                               {"kl_divergence", kl_divergence},
                                               {"kld", kl_divergence},
                                               {"log_cosh", log_cosh},
                                               {"logcosh", log_cosh},
                                               {"mae", mean_absolute_error},
                                               {"mape", mean_absolute_percentage_error},
                                               {"mean_absolute_error", mean_absolute_error},
                                               {"mean_absolute_percentage_error", mean_absolute_percentage_error},
                                               {"mean_squared_error", mean_squared_error},
                                               {"mean_squared_logarithmic_error", mean_squared_logarithmic_error},
                                               {"mse", mean_squared_error},
                                               {"msle", mean_squared_logarithmic_error},
                                               {"sparse_categorical_crossentropy", sparse_crossentropy}};
  });
}

Loss crossentropy_loss(const char* name, const CrossentropyOptions& options) {
  return Loss::from_config(
      {{"name", name}, {"from_logits", options.from_logits}, {"label_smoothing", options.label_smoothing}});
}

}  // namespace

Loss::Loss(const std::string& name) : Loss(from_config({{"name", name}})) {}

Loss::Loss(const std::string& name, SampleFunction function, const SampleFunctionOptions& options)
    : config_{{"name", name}, {"custom", true}},
      function_(detail::with_aligned_targets("the loss '" + name + "'", std::move(function))),
      traceable_(options.traceable) {
  if (options.higher_is_better.value_or(false))
    detail::fail("the loss '", name, "' is minimized, so higher cannot be better");
}

std::vector<std::string> detail::loss_names() { return keys_in(loss_functions()); }

Loss Loss::from_config(const Config& config) {
  const detail::FunctionConfig given = detail::read_function_config("loss", config);
  const LossFunction function = detail::choose("loss", given.function, loss_functions());
  const Config& settings = given.settings;
  const LossSettings options{
      settings.get("from_logits", false).as_bool(),
      detail::checked_fraction("label_smoothing", settings.get("label_smoothing", 0).as_number()),
      detail::checked_positive("delta", settings.get("delta", 1).as_number())};
  Loss loss;
  loss.config_ = settings.with("name", given.function);
  loss.function_ = [=](const Tensor& y_true, const Tensor& y_pred) {
    return function(y_true, detail::as_floating(y_pred), options);
  };
  return loss;
}

Tensor Loss::per_sample(const Tensor& y_true, const Tensor& y_pred, const Tensor& sample_weight) const {
  if (!defined()) detail::fail("this Loss is empty");
  Tensor values = function_(y_true, y_pred);
  if (!sample_weight.defined()) return values;
  Shape shape = sample_weight.shape();
  if (shape.rank() == values.rank() + 1 && shape[-1] == 1) shape = shape.erase(-1);
  while (shape.rank() < values.rank()) shape = shape.insert(-1, 1);
  if (detail::broadcast_shapes("sample_weight", shape, values.shape()) != values.shape()) {
    detail::fail("sample weights of shape ", sample_weight.shape(), " do not fit losses of shape ", values.shape());
  }
  return values * cast(reshape(sample_weight, shape), values.dtype());
}

Tensor Loss::operator()(const Tensor& y_true, const Tensor& y_pred, const Tensor& sample_weight) const {
  return mean(per_sample(y_true, y_pred, sample_weight));
}

CategoricalCrossentropy::CategoricalCrossentropy(const CrossentropyOptions& options)
    : Loss(crossentropy_loss("categorical_crossentropy", options)) {}

SparseCategoricalCrossentropy::SparseCategoricalCrossentropy(const CrossentropyOptions& options)
    : Loss(crossentropy_loss("sparse_categorical_crossentropy", options)) {}

BinaryCrossentropy::BinaryCrossentropy(const CrossentropyOptions& options)
    : Loss(crossentropy_loss("binary_crossentropy", options)) {}

}  // namespace oribi
