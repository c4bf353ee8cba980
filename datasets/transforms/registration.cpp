// How saved preprocessing is rebuilt, and the user's own functions.
#include "images/pixels.hpp"
#include "oribi/augmentation.hpp"
#include "oribi/detail/builtin_transforms.hpp"
#include "oribi/detail/text.hpp"
#include "transforms/rule.hpp"

namespace oribi::detail {
namespace {

Transform resize_from(const Config& config, const Statistics& /*statistics*/) {
  return augment::resize(config["size"].as_size(), {.interpolation = config["interpolation"].as_string(),
                                                    .crop_to_aspect_ratio = config["crop_to_aspect_ratio"].as_bool(),
                                                    .antialias = config["antialias"].as_bool()});
}

TransformFactory normalization_factory(const char* name) {
  return [name](const Config& config, const Statistics& saved) {
    return normalization_from(name, config["per"].as_string(), saved);
  };
}

std::map<std::string, TransformFactory> builtin_factories() {
  using namespace augment;
  return {
      {"center", normalization_factory("center")},
      {"center_crop", [](const Config& config, const Statistics&) { return center_crop(config["size"].as_size()); }},
      {"crop", [](const Config& config, const Statistics&) { return crop(config["size"].as_size()); }},
      {"downsample", [](const Config& config, const Statistics&) { return downsample(config["factor"].as_integer()); }},
      {"equalize", [](const Config&, const Statistics&) { return equalize(); }},
      {"gaussian_filter",
       [](const Config& config, const Statistics&) { return gaussian_filter(config["sigma"].as_number()); }},
      {"median_filter",
       [](const Config& config, const Statistics&) { return median_filter(config["size"].as_integer()); }},
      {"rescale", [](const Config& config, const Statistics&) { return rescale(config["scale"].as_number()); }},
      {"resize", resize_from},
      {"standardize", normalization_factory("standardize")},
      {"zca_whiten", [](const Config&, const Statistics& saved) { return whitening_from(saved); }},
  };
}

}  // namespace

void register_builtin_transforms() {
  for (const auto& [name, factory] : builtin_factories()) register_transform(name, factory);
}

}  // namespace oribi::detail

namespace oribi::augment {

Transform random_function(std::function<Tensor(const Tensor&, Random&)> function) {
  if (!function) detail::fail("random_function: the function is empty");
  return detail::random_transform("random_function", detail::Effect::values,
                                  [function = std::move(function)](const Tensor& x, Random& random) {
                                    return function(detail::copy_of_values(x), random);
                                  });
}

Transform preprocessing_function(const std::string& name, std::function<Tensor(const Tensor&)> function) {
  if (!function) detail::fail("preprocessing_function: the function is empty");
  if (detail::builtin_factories().contains(name)) {
    detail::fail("preprocessing_function: \"", name, "\" is the name of a built-in transform; choose another");
  }
  Transform transform = detail::fixed_transform(
      name, detail::Effect::values, Config::object(),
      [function = std::move(function)](const Tensor& x) { return function(detail::copy_of_values(x)); });
  register_transform(name, [transform](const Config&, const detail::Statistics&) { return transform; });
  return transform;
}

}  // namespace oribi::augment
