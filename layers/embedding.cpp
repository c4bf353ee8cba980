#include "oribi/layers/embedding.hpp"

#include "fields.hpp"
#include "oribi/autograd.hpp"
#include "shared_options.hpp"

namespace oribi {
namespace {

detail::Fields embedding_fields(EmbeddingOptions& o) {
  return {{"embeddings_initializer", o.embeddings_initializer}, {"embeddings_regularizer", o.embeddings_regularizer}};
}

}  // namespace

Embedding::Embedding(std::int64_t input_dim, std::int64_t output_dim, EmbeddingOptions options)
    : BuiltinLayer("Embedding", options),
      input_dim_(detail::checked_count("Embedding: input_dim", input_dim)),
      output_dim_(detail::checked_count("Embedding: output_dim", output_dim)),
      options_(std::move(options)) {
  expect_indices(input_dim_);
}

Embedding Embedding::from_config(const Config& config) {
  if (detail::read_argument(config, "mask_zero", false)) detail::fail("Embedding: mask_zero is not supported");
  return {detail::read_argument<std::int64_t>(config, "input_dim"),
          detail::read_argument<std::int64_t>(config, "output_dim"), detail::read_options(config, embedding_fields)};
}

Config Embedding::config() const {
  return detail::with_options({{"input_dim", input_dim_}, {"output_dim", output_dim_}, {"mask_zero", false}}, options_,
                              embedding_fields);
}

void Embedding::build(const Shape& /*input_shape*/) {
  embeddings_ = add_weight("embeddings", {input_dim_, output_dim_},
                           {options_.embeddings_initializer, true, options_.embeddings_regularizer});
}

Tensor Embedding::call(const Tensor& x, bool /*training*/) {
  const Tensor numbers = is_floating(x.dtype()) ? floor(stop_gradient(x)) : x;
  const Tensor is_known = greater_equal(numbers, 0) * less(numbers, static_cast<double>(input_dim_));
  const Tensor zero_or_nan = 0 / cast(is_known, embeddings_.dtype());
  return take(embeddings_, numbers) + expand_dims(zero_or_nan, -1);
}

}  // namespace oribi
