#include "oribi/regularizers.hpp"

#include <map>
#include <string>

#include "oribi/detail/checks.hpp"
#include "oribi/detail/lasting.hpp"
#include "oribi/ops.hpp"

namespace oribi {

Regularizer::Regularizer(double l1, double l2)
    : l1_(detail::checked_not_negative("a regularizer's l1", l1)),
      l2_(detail::checked_not_negative("a regularizer's l2", l2)) {}

Regularizer Regularizer::from_config(const Config& config) {
  if (config.is_null()) return {};
  const auto& defaults = detail::lasting([] {
    return std::map<std::string, Regularizer>{{"L1", regularizers::L1()}, {"L2", regularizers::L2()}, {"L1L2", {}},
                                              {"l1", regularizers::L1()}, {"l2", regularizers::L2()}, {"l1_l2", {}}};
  });
  const Regularizer& usual =
      detail::choose("regularizer", (config.is_string() ? config : config["class_name"]).as_string(), defaults);
  if (config.is_string() || !config.has("config")) return usual;
  return {config["config"].get("l1", usual.l1_).as_number(), config["config"].get("l2", usual.l2_).as_number()};
}

Config Regularizer::config() const {
  if (is_none()) return {};
  return {{"class_name", "L1L2"}, {"config", {{"l1", l1_}, {"l2", l2_}}}};
}

Tensor Regularizer::operator()(const Tensor& weight) const {
  if (l2_ == 0) return sum(abs(weight)) * l1_;
  const Tensor squares = sum(square(weight)) * l2_;
  return l1_ == 0 ? squares : sum(abs(weight)) * l1_ + squares;
}

}  // namespace oribi
