// The list of those metrics with their options, and the functions that make them.
#include "metric_rules.hpp"

#include <algorithm>
#include <array>

#include "apply.hpp"
#include "oribi/detail/model_access.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/ops.hpp"
#include "oribi/stateful_metrics.hpp"

namespace oribi {
namespace detail {
namespace {

struct MetricClass {
  const char* name;  ///< Keras's.
  const char* usual_name;
  MetricRule (*rule)(const std::string&, const Config&);
  const char* defaults;
  bool higher_is_better = true;
};

constexpr const char* of_counts = R"({"thresholds": null})";
constexpr const char* of_precision = R"({"thresholds": null, "top_k": null, "class_id": null})";
constexpr const char* of_mean_iou =
    R"({"num_classes": null, "ignore_class": null, "sparse_y_true": true, "sparse_y_pred": true, "axis": -1})";

constexpr auto metric_classes = std::to_array<MetricClass>({
    {"TruePositives", "true_positives", threshold_rule, of_counts},
    {"FalsePositives", "false_positives", threshold_rule, of_counts, false},
    {"TrueNegatives", "true_negatives", threshold_rule, of_counts},
    {"FalseNegatives", "false_negatives", threshold_rule, of_counts, false},
    {"Precision", "precision", threshold_rule, of_precision},
    {"Recall", "recall", threshold_rule, of_precision},
    {"AUC", "auc", auc_rule,
     R"({"num_thresholds": 200, "curve": "ROC", "summation_method": "interpolation", "thresholds": null,
         "multi_label": false, "num_labels": null, "label_weights": null, "from_logits": false})"},
    {"F1Score", "f1_score", f_score_rule, R"({"average": null, "threshold": null})"},
    {"FBetaScore", "fbeta_score", f_score_rule, R"({"average": null, "beta": 1.0, "threshold": null})"},
    {"IoU", "io_u", iou_rule,
     R"({"num_classes": null, "target_class_ids": null, "ignore_class": null, "sparse_y_true": true,
         "sparse_y_pred": true, "axis": -1})"},
    {"MeanIoU", "mean_io_u", iou_rule, of_mean_iou},
    {"OneHotIoU", "one_hot_io_u", iou_rule,
     R"({"num_classes": null, "target_class_ids": null, "ignore_class": null, "sparse_y_pred": false, "axis": -1})"},
    {"OneHotMeanIoU", "one_hot_mean_io_u", iou_rule,
     R"({"num_classes": null, "ignore_class": null, "sparse_y_pred": false, "axis": -1})"},
    {"BinaryIoU", "binary_io_u", iou_rule, R"({"target_class_ids": [0, 1], "threshold": 0.5})"},
    {"ConfusionMatrix", "confusion_matrix", iou_rule, of_mean_iou},
    {"RootMeanSquaredError", "root_mean_squared_error", rmse_rule, "{}", false},
    {"R2Score", "r2_score", r2_rule, R"({"class_aggregation": "uniform_average", "num_regressors": 0})"},
});

/// Keras takes these only as floats, and some only in lists.
Config in_keras_form(const std::string& key, const Config& value) {
  if (value.is_null()) return value;
  if (key == "beta" || key == "threshold") return value.as_number();
  if (key == "target_class_ids" && value.is_number()) return Config::array({value});
  if (key == "thresholds" || key == "label_weights")
    return Config::array(mapped<Config>(numbers_in(value), std::identity()));
  return value;
}

Config options_of(const MetricClass& kind, const Config& given) {
  Config options = Config::parse(kind.defaults);
  for (const auto& [key, value] : given.members()) {
    if (is_among(key, {"name", "function", "custom", "weighted", "dtype"})) continue;
    check_choice("option", key, mapped(options.members(), &Config::Member::first));
    if (!value.is_null() || key == "class_aggregation") options = options.with(key, in_keras_form(key, value));
  }
  return options;
}

}  // namespace

std::optional<BuiltinMetric> metric_with_state(const Config& given) {
  Config options = given.is_string() ? Config{{"name", given}} : given;
  if (options.has("class_name")) {
    options = options.get("config", Config::object()).with("function", given["class_name"]);
  }
  const Config function = options.get("function", options.get("name", {}));
  const MetricClass* kind = nullptr;
  for (const MetricClass& one : metric_classes) {
    if (function == one.name || function == one.usual_name) kind = &one;
  }
  if (kind == nullptr || options.get("custom", false).as_bool()) return std::nullopt;
  try {
    const Config all = options_of(*kind, options);
    const std::string name = options.get("name", kind->usual_name).as_string();
    return BuiltinMetric{all.with("name", name).with("custom", false).with("function", kind->name),
                         kind->rule(kind->name, all), kind->higher_is_better};
  } catch (const Error&) {
    rethrow_with_context(kind->name);
  }
}

std::vector<std::string> names_of_metrics_with_state() {
  return mapped<std::string>(metric_classes, &MetricClass::usual_name);
}

Tensor histogram(const Tensor& bins, const Tensor& weights, std::int64_t size) {
  const Tensor flat = cast(reshape(bins, {-1}), DType::int32);
  // Comparing with every bin fuses into the kernel before, but costs more than sorting once there is much of it.
  const std::int64_t most_comparisons = flat.device().is_cpu() ? 1 << 16 : 1 << 22;
  if (flat.size() <= most_comparisons / size) {
    return sum(where(equal(expand_dims(flat, -1), arange(size)), reshape(weights, {-1, 1}), 0), 0);
  }
  const Tensor is_inside = greater_equal(flat, 0) * less(flat, static_cast<double>(size));
  const Tensor counted = cast(where(is_inside, reshape(weights, {-1}), 0), DType::float64);
  return apply({backend::Op::take_grad, {counted, flat * is_inside}, {{{size}, DType::float64}}});
}

std::int64_t for_each_score(const std::string& kind, std::int64_t width, std::int64_t factor) {
  if (width == any_size) fail(kind, " needs an output whose last axis has a fixed length");
  constexpr std::int64_t most_sums = 1 << 24;
  if (width > most_sums / factor) fail(kind, " would keep more than 2^24 sums for ", width, " scores");
  return width * factor;
}

std::vector<double> numbers_in(const Config& option) {
  if (option.is_null()) return {};
  return option.is_array() ? mapped(option.items(), &Config::as_number) : std::vector{option.as_number()};
}

Tensor result_of(const std::vector<double>& values) {
  return {values.size() == 1 ? Shape() : Shape{std::ssize(values)}, values};
}

}  // namespace detail

namespace metrics {
namespace {

Config text_or_null(const std::string& value) { return value.empty() ? Config() : value; }

template <class T>
Config list_or_null(const std::vector<T>& values) {
  return values.empty() ? Config() : Config::array({values.begin(), values.end()});
}

Metric metric_of(const char* function, const std::string& name, const Config& options = Config::object()) {
  return Metric::from_config({{"class_name", function}, {"config", options.with("name", text_or_null(name))}});
}

Metric count_of(const char* function, const CountOptions& o) {
  return metric_of(function, o.name, {{"thresholds", list_or_null(o.thresholds)}});
}

Metric share_of(const char* function, const PrecisionOptions& o) {
  return metric_of(function, o.name,
                   {{"thresholds", list_or_null(o.thresholds)}, {"top_k", o.top_k}, {"class_id", o.class_id}});
}

Config f_options(const FBetaScoreOptions& o) {
  return {{"average", text_or_null(o.average)}, {"threshold", o.threshold}};
}

Config iou_options(std::int64_t classes, const IoUOptions& o) {
  return {{"num_classes", classes},
          {"ignore_class", o.ignore_class},
          {"sparse_y_true", o.sparse_y_true},
          {"sparse_y_pred", o.sparse_y_pred}};
}

}  // namespace

Metric TruePositives(const CountOptions& options) { return count_of("TruePositives", options); }
Metric FalsePositives(const CountOptions& options) { return count_of("FalsePositives", options); }
Metric TrueNegatives(const CountOptions& options) { return count_of("TrueNegatives", options); }
Metric FalseNegatives(const CountOptions& options) { return count_of("FalseNegatives", options); }
Metric Precision(const PrecisionOptions& options) { return share_of("Precision", options); }
Metric Recall(const PrecisionOptions& options) { return share_of("Recall", options); }

Metric AUC(const AUCOptions& options) {
  return metric_of("AUC", options.name,
                   {{"num_thresholds", options.num_thresholds},
                    {"curve", options.curve},
                    {"summation_method", options.summation_method},
                    {"thresholds", list_or_null(options.thresholds)},
                    {"multi_label", options.multi_label},
                    {"label_weights", list_or_null(options.label_weights)},
                    {"from_logits", options.from_logits}});
}

Metric F1Score(const FBetaScoreOptions& options) { return metric_of("F1Score", options.name, f_options(options)); }

Metric FBetaScore(double beta, const FBetaScoreOptions& options) {
  return metric_of("FBetaScore", options.name, f_options(options).with("beta", beta));
}

Metric IoU(std::int64_t num_classes, const std::vector<std::int64_t>& target_class_ids, const IoUOptions& options) {
  return metric_of("IoU", options.name,
                   iou_options(num_classes, options).with("target_class_ids", list_or_null(target_class_ids)));
}

Metric MeanIoU(std::int64_t num_classes, const IoUOptions& options) {
  return metric_of("MeanIoU", options.name, iou_options(num_classes, options));
}

Metric BinaryIoU(const std::vector<std::int64_t>& target_class_ids, double threshold, const std::string& name) {
  return metric_of("BinaryIoU", name, {{"target_class_ids", list_or_null(target_class_ids)}, {"threshold", threshold}});
}

Metric ConfusionMatrix(std::int64_t num_classes, const IoUOptions& options) {
  return metric_of("ConfusionMatrix", options.name, iou_options(num_classes, options));
}

Metric RootMeanSquaredError(const std::string& name) { return metric_of("RootMeanSquaredError", name); }
Metric CosineSimilarity(const std::string& name) { return metric_of("CosineSimilarity", name); }

Metric R2Score(const R2ScoreOptions& options) {
  return metric_of(
      "R2Score", options.name,
      {{"class_aggregation", text_or_null(options.class_aggregation)}, {"num_regressors", options.num_regressors}});
}

}  // namespace metrics
}  // namespace oribi
