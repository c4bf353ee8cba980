#include "oribi/losses.hpp"

#include <map>

#include "ops/apply.hpp"
#include "oribi/detail/checks.hpp"
#include "training/targets.hpp"

namespace oribi {
namespace {

using detail::Squash;

Tensor clip_probabilities(const Tensor& p) {
  constexpr double epsilon = 1e-7;
  return clip(p, epsilon, 1 - epsilon);
}

/// The logits behind the predictions, or an undefined tensor if only probabilities are at hand.
Tensor logits_behind(const Tensor& y_pred, Squash squash, const CrossentropyOptions& options) {
  if (y_pred.impl()->squash == squash) return y_pred.impl()->logits;
  return options.from_logits ? y_pred : Tensor();
}

Tensor smoothed(const Tensor& targets, double smoothing, std::int64_t classes) {
  return smoothing == 0 ? targets : affine(targets, 1 - smoothing, smoothing / static_cast<double>(classes));
}

Tensor categorical_crossentropy(const Tensor& y_true, const Tensor& y_pred, const CrossentropyOptions& options) {
  const Tensor targets = smoothed(detail::dense_targets("categorical_crossentropy", y_true, y_pred),
                                  options.label_smoothing, y_pred.shape()[-1]);
  const Tensor logits = logits_behind(y_pred, Squash::softmax, options);
  const Tensor log_p = logits.defined() ? log_softmax(logits) : log(clip_probabilities(y_pred / sum(y_pred, -1, true)));
  return -sum(targets * log_p, -1);
}

Tensor sparse_crossentropy(const Tensor& y_true, const Tensor& y_pred, const CrossentropyOptions& options) {
  const Tensor labels = detail::sparse_targets("sparse_categorical_crossentropy", y_true, y_pred);
  if (options.label_smoothing != 0) {
    return categorical_crossentropy(one_hot(labels, y_pred.shape()[-1], y_pred.dtype()), y_pred, options);
  }
  const Tensor logits = logits_behind(y_pred, Squash::softmax, options);
  return softmax_cross_entropy(logits.defined() ? logits : log(clip_probabilities(y_pred)), labels);
}

Tensor binary_crossentropy(const Tensor& y_true, const Tensor& y_pred, const CrossentropyOptions& options) {
  const Tensor targets =
      smoothed(detail::dense_targets("binary_crossentropy", y_true, y_pred), options.label_smoothing, 2);
  const Tensor logits = logits_behind(y_pred, Squash::sigmoid, options);
  const Tensor p = logits.defined() ? Tensor() : clip_probabilities(y_pred);
  const Tensor if_true = targets * (logits.defined() ? softplus(-logits) : -log(p));
  const Tensor if_false = (1 - targets) * (logits.defined() ? softplus(logits) : -log(1 - p));
  return detail::mean_over_features(if_true + if_false);
}

Tensor mean_squared_error(const Tensor& y_true, const Tensor& y_pred, const CrossentropyOptions& /*options*/) {
  return detail::mean_over_features(square(y_pred - detail::dense_targets("mean_squared_error", y_true, y_pred)));
}

Tensor mean_absolute_error(const Tensor& y_true, const Tensor& y_pred, const CrossentropyOptions& /*options*/) {
  return detail::mean_over_features(abs(y_pred - detail::dense_targets("mean_absolute_error", y_true, y_pred)));
}

Loss crossentropy_loss(const char* name, const CrossentropyOptions& options) {
  return Loss::from_config(
      {{"name", name}, {"from_logits", options.from_logits}, {"label_smoothing", options.label_smoothing}});
}

}  // namespace

Loss::Loss(const std::string& name) : Loss(from_config({{"name", name}})) {}

Loss::Loss(const std::string& name, SampleFunction function, const SampleFunctionOptions& options)
    : config_{{"name", name}, {"custom", true}}, function_(std::move(function)), traceable_(options.traceable) {}

Loss Loss::from_config(const Config& config) {
  static const std::map<std::string, decltype(&mean_squared_error)> functions{
      {"binary_crossentropy", binary_crossentropy},
      {"categorical_crossentropy", categorical_crossentropy},
      {"mae", mean_absolute_error},
      {"mean_absolute_error", mean_absolute_error},
      {"mean_squared_error", mean_squared_error},
      {"mse", mean_squared_error},
      {"sparse_categorical_crossentropy", sparse_crossentropy}};
  const std::string& name = config["name"].as_string();
  if (config.has("custom"))
    detail::fail("the loss '", name, "' is the user's own function, which a config cannot hold");
  const auto function = detail::choose("loss", name, functions);
  const CrossentropyOptions options{
      config.get("from_logits", false).as_bool(),
      detail::checked_fraction("label_smoothing", config.get("label_smoothing", 0).as_number())};
  Loss loss;
  loss.config_ = config;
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
