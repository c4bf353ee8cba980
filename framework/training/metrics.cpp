#include "oribi/metrics.hpp"

#include <map>

#include "ops/apply.hpp"
#include "training/targets.hpp"

namespace oribi {
namespace {

/// A softmax keeps the order, so going by its logits leaves it dead code in a training step.
Tensor predicted_classes(const Tensor& y_pred) {
  return argmax(y_pred.impl()->squash == detail::Squash::softmax ? y_pred.impl()->logits : y_pred);
}

Tensor binary_accuracy(const Tensor& y_true, const Tensor& y_pred) {
  const Tensor targets = detail::dense_targets("accuracy", y_true, y_pred);
  return detail::mean_over_features(equal(targets, greater(y_pred, 0.5)));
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
  if (y_pred.rank() < 2 || y_pred.shape()[-1] == 1) return binary_accuracy(y_true, y_pred);
  return (y_true.shape() == y_pred.shape() ? categorical_accuracy : sparse_categorical_accuracy)(y_true, y_pred);
}

std::map<std::string, SampleFunction> builtin_metrics() {
  std::map<std::string, SampleFunction> metrics{{"acc", accuracy_by_shape},
                                                {"accuracy", accuracy_by_shape},
                                                {"binary_accuracy", binary_accuracy},
                                                {"categorical_accuracy", categorical_accuracy},
                                                {"sparse_categorical_accuracy", sparse_categorical_accuracy}};
  for (const char* name : {"binary_crossentropy", "categorical_crossentropy", "sparse_categorical_crossentropy", "mae",
                           "mean_absolute_error", "mse", "mean_squared_error"}) {
    metrics[name] = [loss = Loss(name)](const Tensor& y_true, const Tensor& y_pred) {
      return loss.per_sample(y_true, y_pred);
    };
  }
  return metrics;
}

}  // namespace

Metric::Metric(const std::string& name) : name_(name), function_(detail::choose("metric", name, builtin_metrics())) {}

Metric::Metric(std::string name, SampleFunction function, const SampleFunctionOptions& options)
    : name_(std::move(name)), function_(std::move(function)), traceable_(options.traceable), is_builtin_(false) {}

}  // namespace oribi
