#include "function_config.hpp"

#include <algorithm>

#include "oribi/detail/model_access.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::detail {
namespace {

FunctionConfig function_with_settings(std::string_view what, const std::string& function, const Config& given) {
  FunctionConfig read{snake_case(function), "", Config::object()};
  read.name = given.get("name", function).as_string();
  for (const char* key : {"from_logits", "label_smoothing", "delta", "k", "threshold"}) {
    if (given.has(key)) read.settings = read.settings.with(key, given[key]);
  }
  const auto refuse_unless = [&](const char* key, bool is_supported) {
    if (!is_supported)
      fail("the ", what, " '", read.name, "': ", key, " = ", given[key].to_json(), " is not supported");
  };
  // Only an absent key means the mean: null is Keras 3's "none", which trains on the sum.
  const bool has_reduction = std::ranges::count(given.members(), "reduction", &Config::Member::first) > 0;
  const Config reduction = has_reduction ? given["reduction"] : "auto";
  refuse_unless("reduction", reduction == "auto" || reduction == "sum_over_batch_size" || reduction == "mean");
  refuse_unless("axis", given.get("axis", -1) == -1);
  refuse_unless("ignore_class", !given.has("ignore_class"));
  refuse_unless("from_sorted_ids", !given.get("from_sorted_ids", false).as_bool());
  return read;
}

}  // namespace

FunctionConfig read_function_config(std::string_view what, const Config& config) {
  if (config.is_string()) return function_with_settings(what, config.as_string(), Config::object());
  if (!config.has("class_name")) {
    const std::string& name = config["name"].as_string();
    if (config.get("custom", false).as_bool())
      fail("the ", what, " '", name, "' is the user's own function, which a config cannot hold");
    return function_with_settings(what, config.get("function", name).as_string(), config);
  }
  const std::string& class_name = config["class_name"].as_string();
  const Config settings = config.get("config", Config::object());
  if (class_name == "function") return function_with_settings(what, settings.as_string(), Config::object());
  // The class compares values for equality, unlike the name "accuracy".
  if (class_name == "Accuracy") fail("the metric class Accuracy is not supported");
  if (class_name != "MeanMetricWrapper") return function_with_settings(what, snake_case(class_name), settings);
  const Config& wrapped = settings["fn"];
  return function_with_settings(what, (wrapped.is_object() ? wrapped["config"] : wrapped).as_string(), settings);
}

}  // namespace oribi::detail
