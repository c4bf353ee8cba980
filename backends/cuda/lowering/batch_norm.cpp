// Batch normalization is all passes over memory, so it takes in the ReLU and the pool after it, both ways.
#include "kernels/batch_norm.hpp"

#include <algorithm>

#include "lowering/lowering.hpp"

namespace oribi::cuda {
namespace {

bool has_even_sides(const Operand& images) { return images.rank == 4 && images.dims[1] % 2 + images.dims[2] % 2 == 0; }

Normalization normalization_of(const Node& node) {
  const List<Operand>& inputs = node.inputs;
  return {inputs[0], inputs[1], inputs[2], inputs[3], inputs[4], node.attributes.as<BatchNorm>()};
}

/// The last of the nodes that read `dy`, if they are just the gradients of one normalization; else null.
const Node* last_gradient_of(const ProgramBuilder& builder, const Operand& dy) {
  const std::vector<const Node*>& readers = builder.readers(dy);
  const bool are_gradients =
      !readers.empty() && is_op(readers[0], Op::batch_norm_grad_scale) &&
      (readers.size() == 1 || (readers.size() == 2 && is_op(readers[1], Op::batch_norm_grad_input) &&
                               same_values(readers[0]->inputs[1], readers[1]->inputs[1])));
  const auto takes_it = [&](const Node* node) { return same_values(node->inputs[0], dy); };
  return are_gradients && builder.is_internal(dy) && std::ranges::all_of(readers, takes_it) ? readers.back() : nullptr;
}

/// The normalization that `gate` is the ReLU of, through the pool of these winners if there are any; else null.
const Node* normalization_behind(const ProgramBuilder& builder, const Operand& gate, const Operand& winner) {
  const Node* node = writer_of(builder, gate);
  if (!is_op(node, Op::unary) || node->attributes.as<Unary>() != Unary::relu) return nullptr;
  node = writer_of(builder, node->inputs[0]);
  if (winner.buffer >= 0) {
    if (!is_op(node, Op::max_pool) || !same_values(node->outputs[1], winner)) return nullptr;
    node = writer_of(builder, node->inputs[0]);
  }
  return is_op(node, Op::batch_norm) ? node : nullptr;
}

bool stays_the_same(const List<Operand>& operands, const Node& from, const Node& to) {
  return std::none_of(&from + 1, &to, [&](const Node& node) {
    return std::ranges::any_of(node.outputs, [&](const Operand& output) {
      return std::ranges::find(operands, output.buffer, &Operand::buffer) != operands.end();
    });
  });
}

/// For either gradient node.
NormalizationGradient gradient_of(Lowering& lowering, const Node& node, std::string& name) {
  check_indexable(node);
  const List<Operand>& inputs = node.inputs;
  // Without a gate, gamma and beta are read but make no difference.
  NormalizationGradient gradient{
      {inputs[1], inputs[2], inputs[3], inputs[2], inputs[2], node.attributes.as<BatchNorm>()}};
  gradient.dy = inputs[0];
  if (const auto found = lowering.unmade_gradients.find(inputs[0].buffer); found != lowering.unmade_gradients.end()) {
    gradient = found->second;
    name = std::string(gradient.gated ? "relu_grad+" : "") +
           (gradient.forward.winner.buffer >= 0 ? "max_pool_grad+" : "") + name;
  }
  gradient.dy = with_type(lowering, node, gradient.dy, gradient.forward.x.type);
  return gradient;
}

std::vector<Operand> reads_of(const Normalization& given) {
  return {given.x, given.mean, given.variance, given.gamma, given.beta};
}

/// Claims the moving average that takes these values, if it can be updated as early as they are made.
Moments::Statistic with_average(ProgramBuilder& builder, const Node& moments, const Operand& values) {
  for (const Node* reader : builder.readers(values)) {
    if (!is_op(reader, Op::moving_average) || !same_values(reader->inputs[0], values)) continue;
    // A reader of the old average might have been put off until after the moments.
    const std::vector<const Node*>& users = builder.readers(reader->outputs[0]);
    if ((!users.empty() && users.front() < reader) || !builder.can_move(*reader, moments)) continue;
    builder.claim(*reader);
    return {values, reader->outputs[0], reader->attributes.as<double>()};
  }
  return {values};
}

/// Claims the gradients of the ReLU and the pool before a normalization.
Tail input_gradient_tail(ProgramBuilder& builder, const Node& node, const Normalization& forward) {
  Epilogue stages = Tail::plain(node.outputs[0]).stages;
  const Node* gate = builder.sole_reader(stages.output);
  if (is_op(gate, Op::relu_grad) && same_values(gate->inputs[1], forward.x) && builder.can_move(*gate, node)) {
    builder.claim(*gate);
    stages.gate = gate->inputs[1];
    stages.gate_scale = gate->attributes.as<double>();
    stages.output = gate->outputs[0];
  }
  // A pool that is taken in needs packs, which another pool's gradient might not allow.
  return forward.winner.buffer >= 0 ? Tail{stages} : tail_after(builder, {stages, &node}).tail;
}

}  // namespace

void lower_moments(Lowering& lowering, const Node& node) {
  ProgramBuilder& builder = lowering.builder;
  const Operand& x = node.inputs[0];
  const Moments moments{x, with_average(builder, node, node.outputs[0]), with_average(builder, node, node.outputs[1]),
                        fold_scratch(builder, 1, x.size() / x.last_dim(), x.last_dim())};
  const Moments::Statistic& mean = moments.mean;
  const Moments::Statistic& variance = moments.variance;
  builder.emit(node, {name_of(node.op) + (mean.averages.buffer >= 0 ? "+moving_average" : ""),
                      {x},
                      {mean.values, mean.averages, variance.values, variance.averages, moments.scratch},
                      [moments](const Launch& launch) { launch_moments(moments, launch); }});
}

void lower_batch_norm(Lowering& lowering, const Node& node) {
  check_indexable(node);
  ProgramBuilder& builder = lowering.builder;
  Normalization normalization = normalization_of(node);
  Fusion fusion = fuse_epilogue(builder, node);
  const bool may_pool = fusion.epilogue.empty() && has_even_sides(normalization.x) && is_packed(normalization);
  const Node* pool = may_pool ? fusable_pool(builder, node, fusion) : nullptr;
  if (pool != nullptr) {
    builder.claim(*pool);
    normalization.winner = pool->outputs[1];
    fusion = fuse_epilogue(builder, *pool);
  }
  auto [tail, place] = tail_after(builder, fusion);
  const std::string name = name_of(node.op) + (pool != nullptr ? "+max_pool" : "");
  const bool finishes_apart = pool != nullptr && !takes_packs(tail);
  const Tail own = finishes_apart ? Tail::plain(scratch_like(builder, tail.stages.output)) : tail;
  builder.emit(*place, {name + own.suffix(),
                        own.reads_with(reads_of(normalization)),
                        {own.output(), normalization.winner},
                        [=](const Launch& launch) { launch_batch_norm(normalization, own, launch); }});
  if (finishes_apart) emit_finish(builder, *place, "elementwise", {own.output()}, tail);
}

bool leave_to_batch_norm(Lowering& lowering, const Node& node) {
  ProgramBuilder& builder = lowering.builder;
  const bool gated = is_op(&node, Op::relu_grad) && node.attributes.as<double>() == 1;
  const Node* unpool = gated ? builder.sole_reader(node.outputs[0]) : &node;
  if (!is_op(unpool, Op::max_pool_grad) || !halves_images(*unpool)) unpool = nullptr;
  if (!gated && unpool == nullptr) return false;
  const Operand& made = (unpool != nullptr ? *unpool : node).outputs[0];
  const Node* last = last_gradient_of(builder, made);
  if (last == nullptr || !stays_the_same(node.inputs, node, *last)) return false;

  const List<Operand>& inputs = last->inputs;
  const Operand& gamma = inputs[is_op(last, Op::batch_norm_grad_input) ? 4 : 2];
  NormalizationGradient gradient{
      {inputs[1], inputs[2], inputs[3], gamma, gamma, last->attributes.as<BatchNorm>()}, gated, node.inputs[0]};
  Normalization& forward = gradient.forward;
  if (unpool != nullptr) forward.winner = unpool->inputs[1];
  if (gated) {
    const Node* source = normalization_behind(builder, node.inputs[1], forward.winner);
    const auto is_read_again = [&](int i) { return same_values(source->inputs[i], inputs[i + 1]); };
    if (source == nullptr || !std::ranges::all_of(std::array{0, 1, 2}, is_read_again) ||
        source->attributes.words != last->attributes.words || !stays_the_same(source->inputs, *source, *last) ||
        (is_op(last, Op::batch_norm_grad_input) && !same_values(source->inputs[3], gamma))) {
      return false;
    }
    forward.gamma = source->inputs[3];
    forward.beta = source->inputs[4];
  }
  if (unpool != nullptr) {
    if (made.dims != forward.x.dims || !has_even_sides(made) || !is_packed(forward) || !packs_of_four(0, {gradient.dy}))
      return false;
    builder.claim(*unpool);
  }
  lowering.unmade_gradients[made.buffer] = gradient;
  return true;
}

void lower_batch_norm_grad_scale(Lowering& lowering, const Node& node) {
  std::string name = name_of(node.op);
  NormalizationGradient gradient = gradient_of(lowering, node, name);
  gradient.dgamma = node.outputs[0];
  gradient.dbeta = node.outputs[1];
  gradient.scratch = fold_scratch(lowering.builder, 1, gradient.forward.row_groups(), gradient.forward.x.last_dim());
  std::vector<Operand> reads = reads_of(gradient.forward);
  reads.insert(reads.end(), {gradient.dy, gradient.forward.winner});
  lowering.builder.emit(node,
                        {name, reads, {gradient.dgamma, gradient.dbeta, gradient.scratch}, [=](const Launch& launch) {
                           launch_batch_norm_grad_scale(gradient, launch);
                         }});
}

void lower_batch_norm_grad_input(Lowering& lowering, const Node& node) {
  std::string name = name_of(node.op);
  NormalizationGradient gradient = gradient_of(lowering, node, name);
  gradient.forward.gamma = node.inputs[4];
  gradient.dgamma = node.inputs[5];
  gradient.dbeta = node.inputs[6];
  gradient.dx = input_gradient_tail(lowering.builder, node, gradient.forward);
  std::vector<Operand> reads = reads_of(gradient.forward);
  reads.insert(reads.end(), {gradient.dy, gradient.forward.winner, gradient.dgamma, gradient.dbeta});
  lowering.builder.emit(node, {name + gradient.dx.suffix(),
                               gradient.dx.reads_with(reads),
                               {gradient.dx.output()},
                               [=](const Launch& launch) { launch_batch_norm_grad_input(gradient, launch); }});
}

}  // namespace oribi::cuda
