#include "constraints.hpp"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "oribi/detail/lasting.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/ops.hpp"

namespace oribi::detail {
namespace {

Axes norm_axes(const Config& axis) {
  if (axis.is_null()) return {};
  std::vector<int> axes;
  for (const Config& one : axis.is_array() ? axis.items() : std::vector<Config>(1, axis)) {
    axes.push_back(static_cast<int>(std::clamp<std::int64_t>(one.as_integer(), -99, 99)));
  }
  return axes;
}

std::function<Tensor(const Tensor&)> constraint_function(const Config& config) {
  const auto& defaults = lasting([] {
    return std::map<std::string, Config>{{"MaxNorm", {{"max_value", 2}, {"axis", 0}}},
                                         {"MinMaxNorm", {{"min_value", 0}, {"max_value", 1}, {"rate", 1}, {"axis", 0}}},
                                         {"NonNeg", Config::object()},
                                         {"UnitNorm", {{"axis", 0}}}};
  });
  if (config.members().size() != 2) fail("it is the user's own");
  const std::string& name = config["class_name"].as_string();
  Config settings = choose("constraint", name, defaults);
  for (const auto& [key, value] : config["config"].members()) {
    if (!settings.has(key)) fail("it has the option ", key);
    settings = settings.with(key, value);
  }
  if (name == "NonNeg") return [](const Tensor& weight) { return maximum(weight, 0); };
  const double lowest = settings.get("min_value", name == "UnitNorm" ? 1 : 0).as_number();
  const double highest = settings.get("max_value", 1).as_number();
  const double rate = settings.get("rate", 1).as_number();
  return [lowest, highest, rate, axes = norm_axes(settings["axis"])](const Tensor& weight) {
    constexpr double epsilon = 1e-7;
    const Tensor norms = sqrt(sum(square(weight), axes, true));
    const Tensor clipped = clip(norms, lowest, highest);
    return weight * ((rate == 1 ? clipped : clipped * rate + norms * (1 - rate)) / (norms + epsilon));
  };
}

}  // namespace

Constraint::Constraint(const Config& config, std::string refusal) {
  try {
    function_ = constraint_function(config);
  } catch (const Error&) {
    refusal_ = std::move(refusal);
  }
}

void Constraint::check() const {
  if (!is_implemented()) fail(refusal_);
}

}  // namespace oribi::detail
