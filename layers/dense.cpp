#include "oribi/layers/dense.hpp"

#include "fields.hpp"
#include "shared_options.hpp"

namespace oribi {
namespace {

detail::Fields dense_fields(DenseOptions& o) { return detail::with_kernel_fields(o, {}); }

}  // namespace

Dense::Dense(std::int64_t units, DenseOptions options)
    : BuiltinLayer("Dense", options),
      units_(detail::checked_count("Dense: units", units)),
      options_(std::move(options)) {
  detail::check_activation(options_.activation);
}

Dense Dense::from_config(const Config& config) {
  return Dense(detail::read_argument<std::int64_t>(config, "units"), detail::read_options(config, dense_fields));
}

Config Dense::config() const { return detail::with_options({{"units", units_}}, options_, dense_fields); }

void Dense::build(const Shape& input_shape) {
  if (input_shape.rank() < 2) detail::fail("needs inputs of shape (batch, ..., features), not ", input_shape);
  kernel_ =
      add_weight("kernel", {input_shape[-1], units_}, {options_.kernel_initializer, true, options_.kernel_regularizer});
  if (options_.use_bias)
    bias_ = add_weight("bias", {units_}, {options_.bias_initializer, true, options_.bias_regularizer});
}

Tensor Dense::call(const Tensor& x, bool /*training*/) {
  return activate(detail::plus_bias(matmul(x, kernel_), bias_), options_.activation);
}

}  // namespace oribi
