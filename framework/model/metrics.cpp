#include "oribi/metrics.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "apply.hpp"
#include "function_config.hpp"
#include "metric_rules.hpp"
#include "oribi/autograd.hpp"
#include "oribi/detail/checks.hpp"
#include "targets.hpp"

namespace oribi {
namespace {

/// A softmax keeps the order, so going by its logits leaves it dead code in a training step.
Tensor predicted_classes(const Tensor& y_pred) {
  return argmax(y_pred.impl()->activation == detail::OutputActivation::softmax ? y_pred.impl()->logits : y_pred);
}

Tensor binary_accuracy(const Tensor& y_true, const Tensor& y_pred, double threshold) {
  const Tensor targets = detail::dense_targets("accuracy", y_true, y_pred);
  return detail::mean_over_features(equal(targets, greater(y_pred, threshold)));
}

Tensor categorical_accuracy(const Tensor& y_true, const Tensor& y_pred) {
  const Tensor labels = argmax(detail::dense_targets("accuracy", y_true, y_pred));
  return detail::as_floating(equal(labels, predicted_classes(y_pred)));
}

Tensor sparse_categorical_accuracy(const Tensor& y_true, const Tensor& y_pred) {
  const Tensor labels = detail::sparse_targets("accuracy", y_true, y_pred);
  return detail::as_floating(equal(labels, predicted_classes(y_pred)));
}

Tensor accuracy_by_shape(const Tensor& y_true, const Tensor& y_pred) {
  if (y_pred.rank() < 2 || y_pred.shape()[-1] == 1) return binary_accuracy(y_true, y_pred, 0.5);
  return (y_true.shape() == y_pred.shape() ? categorical_accuracy : sparse_categorical_accuracy)(y_true, y_pred);
}

Tensor is_in_top_k(const Tensor& labels, const Tensor& y_pred, std::int64_t k) {
  const Tensor score = sum(one_hot(labels, y_pred.shape()[-1], y_pred.dtype()) * y_pred, -1, true);
  const Tensor rank = sum(greater(y_pred, score), -1, true);
  const Tensor is_number = equal(score, score);
  return detail::as_floating(squeeze(less(rank, static_cast<double>(k)) * is_number, -1));
}

SampleFunction metric_function(const detail::FunctionConfig& given) {
  const std::string& name = given.function;
  if (name == "acc" || name == "accuracy") return accuracy_by_shape;
  if (name == "categorical_accuracy") return categorical_accuracy;
  if (name == "sparse_categorical_accuracy") return sparse_categorical_accuracy;
  if (name == "binary_accuracy") {
    return [threshold = given.settings.get("threshold", 0.5).as_number()](const Tensor& y_true, const Tensor& y_pred) {
      return binary_accuracy(y_true, y_pred, threshold);
    };
  }
  if (name == "top_k_categorical_accuracy" || name == "sparse_top_k_categorical_accuracy") {
    const std::int64_t k = detail::checked_count(name + ": k", given.settings.get("k", 5).as_integer());
    return [name, k](const Tensor& y_true, const Tensor& y_pred) {
      return is_in_top_k(name.starts_with("sparse") ? detail::sparse_targets(name, y_true, y_pred)
                                                    : argmax(detail::dense_targets(name, y_true, y_pred)),
                         y_pred, k);
    };
  }
  std::vector<std::string> names{"acc",
                                 "accuracy",
                                 "binary_accuracy",
                                 "categorical_accuracy",
                                 "sparse_categorical_accuracy",
                                 "top_k_categorical_accuracy",
                                 "sparse_top_k_categorical_accuracy"};
  for (const std::string& other : detail::names_of_metrics_with_state()) names.push_back(other);
  for (const std::string& loss : detail::loss_names()) names.push_back(loss);
  detail::check_choice("metric", name, names);
  given.check_settings("metric");
  const Loss loss = Loss::from_config(given.settings.with("name", name));
  return [loss, is_negated = name == "cosine_similarity"](const Tensor& y_true, const Tensor& y_pred) {
    const Tensor values = loss.per_sample(y_true, y_pred);
    return is_negated ? -values : values;
  };
}

}  // namespace

Metric::Metric(const std::string& name) : Metric(from_config(name)) {}

Metric::Metric(std::string name, SampleFunction function, const SampleFunctionOptions& options)
    : config_{{"name", std::move(name)}, {"custom", true}},
      function_(detail::with_aligned_targets("the metric '" + this->name() + "'", std::move(function))),
      traceable_(options.traceable),
      higher_is_better_(options.higher_is_better) {}

Metric::Metric(std::string name, const MetricSums& sums, const SampleFunctionOptions& options)
    : config_{{"name", std::move(name)}, {"custom", true}},
      traceable_(options.traceable),
      higher_is_better_(options.higher_is_better) {
  const std::string who = "the metric '" + this->name() + "'";
  if (sums.size < 1 || !sums.update || !sums.result) detail::fail(who, " needs a size above 0, an update and a result");
  const auto update = [who, own = sums.update](const Tensor& y_true, const Tensor& y_pred, const Tensor& weights) {
    const bool is_dense = detail::line_up(y_true.shape(), y_pred.shape());
    return own(is_dense ? detail::dense_targets(who, y_true, y_pred) : y_true, y_pred, weights);
  };
  rule_ = std::make_shared<const detail::MetricRule>(
      detail::MetricRule{[size = sums.size](std::int64_t /*width*/) { return size; }, update, sums.result});
}

Metric Metric::from_config(const Config& config) {
  Metric metric;
  if (const std::optional<detail::BuiltinMetric> builtin = detail::metric_with_state(config)) {
    metric.rule_ = std::make_shared<const detail::MetricRule>(builtin->rule);
    metric.higher_is_better_ = builtin->higher_is_better;
    metric.config_ = builtin->config;
  } else {
    const detail::FunctionConfig given = detail::read_function_config("metric", config);
    metric.function_ = metric_function(given);
    given.check_settings("metric");
    metric.higher_is_better_ =
        given.function == "cosine_similarity" || std::ranges::count(detail::loss_names(), given.function) == 0;
    metric.config_ = given.settings.with("name", given.name).with("custom", false).with("function", given.function);
  }
  return config.is_object() && config.get("weighted", false).as_bool() ? metric.weighted(metric.name()) : metric;
}

Metric Metric::weighted(const std::string& name) const {
  Metric copy = *this;
  copy.config_ = config_.with("name", name).with("weighted", true);
  return copy;
}

Tensor Metric::per_sample(const Tensor& y_true, const Tensor& y_pred) const {
  if (rule_) detail::fail("the metric '", name(), "' has no value for each sample; use update_state");
  return function_(y_true, y_pred);
}

Tensor Metric::sums(const Tensor& y_true, const Tensor& y_pred, const Tensor& sample_weight) const {
  const NoGrad only_reported;
  if (y_pred.rank() == 0) detail::fail("the metric '", name(), "' needs predictions with a batch axis");
  if (!rule_) {
    Tensor values = function_(y_true, detail::as_floating(y_pred));
    if (values.rank() == 0) values = broadcast_to(values, {y_pred.shape()[0]});
    return cast(detail::weighted_sums(values, detail::spread_weights(sample_weight, values)), DType::float64);
  }
  // The model's own softmax lies between its last layer and the loss, and would keep those from being one kernel.
  const bool is_softmax = y_pred.impl()->activation == detail::OutputActivation::softmax;
  const Tensor given = is_softmax ? softmax(y_pred.impl()->logits) : y_pred;
  const Tensor scores = detail::as_floating(given.rank() == 1 ? expand_dims(given, -1) : given);
  const Tensor added = rule_->update(y_true, scores, detail::spread_weights(sample_weight, scores));
  if (const std::int64_t size = rule_->size(scores.shape()[-1]); added.size() != size) {
    detail::fail("the metric '", name(), "' keeps ", size, " sums, but its update has shape ", added.shape());
  }
  return cast(reshape(added, {-1}), DType::float64);
}

Tensor Metric::result_of(const Tensor& sums) const {
  const Tensor own = cast(sums.to(Device()), DType::float64);
  const std::int64_t each = rule_ ? rule_->size(1) : 2;
  const bool grows = rule_ && own.size() > each && rule_->size(2) > each;
  if (own.rank() != 1 || (grows ? own.size() % each != 0 : own.size() != each)) {
    detail::fail("sums of shape ", own.shape(), " are not those of the metric '", name(), "'");
  }
  if (!rule_) return detail::result_of({detail::ratio_or_zero(own.at({0}), own.at({1}))});
  return cast(rule_->result(own), DType::float64).to(Device());
}

void Metric::update_state(const Tensor& y_true, const Tensor& y_pred, const Tensor& sample_weight) const {
  const Tensor added = sums(y_true, y_pred, sample_weight);
  if (!state_->defined()) *state_ = zeros(added.shape(), DType::float64, added.device());
  if (state_->shape() != added.shape()) {
    detail::fail("the metric '", name(), "' has counted predictions of another width than ", y_pred.shape());
  }
  state_->assign(*state_ + added);
}

Tensor Metric::result() const { return state_->defined() ? result_of(*state_) : zeros({}, DType::float64); }

void Metric::reset_state() const {
  if (state_->defined()) state_->assign(zeros(state_->shape(), DType::float64));
}

TopKCategoricalAccuracy::TopKCategoricalAccuracy(std::int64_t k, const std::string& name)
    : Metric(from_config({{"name", name}, {"function", "top_k_categorical_accuracy"}, {"k", k}})) {}

SparseTopKCategoricalAccuracy::SparseTopKCategoricalAccuracy(std::int64_t k, const std::string& name)
    : Metric(from_config({{"name", name}, {"function", "sparse_top_k_categorical_accuracy"}, {"k", k}})) {}

}  // namespace oribi
