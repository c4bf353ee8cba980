#include "oribi/backend/patterns.hpp"

#include <algorithm>

namespace oribi::backend {

BufferView claim_bias(const ProgramBuilder& builder, Claim& claim) {
  const BufferView& result = claim.last_output();
  const Node* add = builder.sole_reader(result);
  if (!is_op(add, Op::binary, Binary::add) || !same_values(add->inputs[0], result)) return {};
  const BufferView& bias = add->inputs[1];
  const bool is_bias = bias.rank == 1 && bias.size() == result.last_dim() && add->inputs[0].last_dim() == bias.size() &&
                       bias.type != Type::bfloat16;
  return is_bias && claim.extend(builder, add) ? bias : BufferView();
}

const Node* halving_pool_after(const ProgramBuilder& builder, const Claim& claim) {
  const Node* pool = builder.sole_reader(claim.last_output());
  if (!is_op(pool, Op::max_pool)) return nullptr;
  const auto& images = claim.nodes.front()->outputs[0].dims;
  const auto& pooled = pool->outputs[0].dims;
  const auto window = pool->attributes.as<Window>();
  const bool halves = window.height == 2 && window.width == 2 && window.stride_h == 2 && window.stride_w == 2 &&
                      pooled[1] == images[1] / 2 && pooled[2] == images[2] / 2;
  return halves && pool->inputs[0].dims == images ? pool : nullptr;
}

const Node* find_bias_gradient(const ProgramBuilder& builder, const BufferView& dy, const Node& place) {
  for (const Node* reader : builder.readers(dy)) {
    if (!is_op(reader, Op::reduce, Reduce::sum) || builder.is_claimed(*reader)) continue;
    const BufferView& x = reader->inputs[0];
    if (x.dims[0] == 1 && x.dims[2] == dy.last_dim() && same_values(x, dy) && builder.can_move(*reader, place))
      return reader;
  }
  return nullptr;
}

BufferView claim_bias_gradient(const ProgramBuilder& builder, Claim& claim, const BufferView& dy) {
  const Node* sum = find_bias_gradient(builder, dy, *claim.place);
  // The product might read the sum, which cannot be both before it and a part of it.
  const auto is_sum = [&](const BufferView& input) { return input.buffer == sum->outputs[0].buffer; };
  if (sum == nullptr || std::ranges::any_of(claim.place->inputs, is_sum)) return {};
  claim.nodes.push_back(sum);
  return sum->outputs[0];
}

bool only_updates(const ProgramBuilder& builder, const BufferView& gradient) {
  const std::vector<const Node*>& readers = builder.readers(gradient);
  return builder.is_internal(gradient) && readers.size() == 1 && is_op(readers[0], Op::optimizer_update) &&
         std::ranges::any_of(readers[0]->inputs, [&](const BufferView& input) { return same_values(input, gradient); });
}

bool can_wait_for_update(const ProgramBuilder& builder, const Node& product) {
  const auto stays = [&](const BufferView& factor) {
    return builder.writers(factor).empty() || builder.writers(factor).back() < &product;
  };
  return only_updates(builder, product.outputs[0]) && std::ranges::all_of(product.inputs, stays);
}

bool is_thin_product(const Node& node) { return node.outputs[0].last_dim() == 1 || domain_of(node).length == 1; }

// Converting is a pass over each factor, which only a product with two long other sides repays.
bool is_large_product(const Node& node) {
  constexpr double flops_a_converted_value = 1024;
  const auto values = static_cast<double>(node.inputs[0].size() + node.inputs[1].size());
  return node.outputs[0].type != Type::float64 && flops_of(node) >= std::max(4e9, flops_a_converted_value * values);
}

bool has_many_rows(const Node& node) {
  const auto layout = node.attributes.as<Matmul>();
  const BufferView& a = node.inputs[0];
  const auto is_channels = [](std::int64_t count) { return count >= 32 && count % 8 == 0; };
  return a.type != Type::float64 && a.rank == 2 && layout.transpose_a + layout.transpose_b < 2 && a.dims[0] >= 1024 &&
         is_channels(a.dims[1]) && is_channels(node.outputs[0].dims[1]);
}

}  // namespace oribi::backend
