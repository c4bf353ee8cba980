#include "oribi/metrics.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "apply.hpp"
#include "function_config.hpp"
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
  for (const std::string& loss : detail::loss_names()) names.push_back(loss);
  detail::check_choice("metric", name, names);
  return [loss = Loss::from_config(given.settings.with("name", name))](const Tensor& y_true, const Tensor& y_pred) {
    return loss.per_sample(y_true, y_pred);
  };
}

}  // namespace

Metric::Metric(const std::string& name) : Metric(from_config(name)) {}

Metric::Metric(std::string name, SampleFunction function, const SampleFunctionOptions& options)
    : config_{{"name", std::move(name)}, {"custom", true}},
      function_(detail::with_aligned_targets("the metric '" + this->name() + "'", std::move(function))),
      traceable_(options.traceable),
      higher_is_better_(options.higher_is_better) {}

Metric Metric::from_config(const Config& config) {
  const detail::FunctionConfig given = detail::read_function_config("metric", config);
  Metric metric;
  metric.function_ = metric_function(given);
  metric.higher_is_better_ = std::ranges::count(detail::loss_names(), given.function) == 0;
  metric.config_ = given.settings.with("name", given.name).with("custom", false).with("function", given.function);
  return metric;
}

TopKCategoricalAccuracy::TopKCategoricalAccuracy(std::int64_t k, const std::string& name)
    : Metric(from_config({{"name", name}, {"function", "top_k_categorical_accuracy"}, {"k", k}})) {}

SparseTopKCategoricalAccuracy::SparseTopKCategoricalAccuracy(std::int64_t k, const std::string& name)
    : Metric(from_config({{"name", name}, {"function", "sparse_top_k_categorical_accuracy"}, {"k", k}})) {}

}  // namespace oribi
