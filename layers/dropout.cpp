#include "oribi/layers/dropout.hpp"

#include "oribi/detail/checks.hpp"
#include "oribi/nn.hpp"

namespace oribi {

Dropout::Dropout(double rate, const DropoutOptions& options)
    : BuiltinLayer("Dropout", options), rate_(detail::checked_below_one("Dropout: rate", rate)), seed_(options.seed) {}

Dropout Dropout::from_config(const Config& config) {
  DropoutOptions options;
  if (config.has("seed")) options.seed = config["seed"].as_integer();
  return Dropout(config["rate"].as_number(), options);
}

Config Dropout::config() const { return {{"rate", rate_}, {"seed", seed_}}; }

void Dropout::build(const Shape& /*input_shape*/) { generator_ = add_seed_generator(seed_); }

Tensor Dropout::call(const Tensor& x, bool training) {
  return training && generator_ ? dropout(x, rate_, *generator_) : x;
}

}  // namespace oribi
