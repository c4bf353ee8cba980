// Attention on the kernel of kernels/attention.cuh.
#include <algorithm>

#include "kernels/sequence_forms.hpp"
#include "lowering/fusions.hpp"
#include "oribi/backend/random_bits.hpp"
#include "oribi/backend/sequences.hpp"

namespace oribi::cuda {
namespace {

int head_pitch_of(std::int64_t width, Type type) { return head_pitch(as_int(width * size_of(type))); }

std::int64_t attention_bytes(const AttentionOperands& op, Type type, AttentionPass pass, std::int64_t columns) {
  const std::int64_t sides = head_pitch_of(op.width, type);
  const std::int64_t values = head_pitch_of(op.value_width, type);
  return (2 * columns * (sides + values + 8)) +
         (attention_rows * (sides + (pass == AttentionPass::forward ? 0 : values)));
}

/// Fewer where the sums take most of the registers, or where the tiles would leave no room for a second block.
int score_columns(const AttentionOperands& op, Type type, AttentionPass pass) {
  int columns = pass == AttentionPass::keys && op.width + op.value_width > 64 ? 32 : 64;
  while (columns > 16 && 2 * (attention_bytes(op, type, pass, columns) + 1024) > hardware().shared_bytes) columns /= 2;
  return columns;
}

void emit_attention_pass(Lowering& lowering, const AttentionOperands& op, AttentionPass pass,
                         const BufferView& levels) {
  const bool is_forward = pass == AttentionPass::forward;
  const bool owns_keys = pass == AttentionPass::keys;
  const Type type = op.q.type;
  const std::array inputs = owns_keys ? std::array{op.k, op.v, op.q, op.dy} : std::array{op.q, op.dy, op.k, op.v};
  const BufferView first = std::array{op.y, op.dq, op.dk}.at(static_cast<std::size_t>(pass));
  const BufferView second = owns_keys ? op.dv : op.y;
  const bool is_aligned = std::ranges::all_of(std::array{op.q, op.k, op.v, op.dy, first, second},
                                              [](const BufferView& array) { return array.offset % chunk_bytes == 0; });
  const auto name = [](Type of) { return std::string(of == Type::bfloat16 ? "Bfloat16" : "float"); };
  const auto tile = [&](std::int64_t width) {
    const bool has_chunks = is_aligned && width * size_of(type) % chunk_bytes == 0;
    return "HeadTile<" + name(type) + ", " + std::to_string(width) + (has_chunks ? ", true>, " : ", false>, ");
  };
  const int columns = score_columns(op, type, pass);
  const std::int64_t mask_axes = op.form.has_mask == 0 ? 0 : 1 + (op.mask_step(2) != 0 ? 1 : 0);
  const std::string form = instance_of(
      "AttentionForm", {static_cast<int>(pass), columns, op.form.causal, op.form.dropout != 0 ? 1 : 0, mask_axes});
  const PrintedKernel printed = lowering.to_compile(
      PrintedKernel::of_product({}, {"sequence_forms.hpp", "attention.cuh"},
                                "attention_kernel<" + form + ", " + tile(op.width) + tile(op.value_width) +
                                    name(first.type) + ", " + name(second.type) + ">"));
  const auto blocks = static_cast<unsigned>(op.samples * (owns_keys ? op.groups : op.heads) *
                                            ceil_div(owns_keys ? op.keys : op.queries, attention_rows));
  const auto run = [=, bytes = attention_bytes(op, type, pass, columns)](const Launch& launch) {
    const auto input = [&](int number) { return launch.data<void>(inputs.at(number)); };
    const AttentionArguments arguments{input(0),
                                       input(1),
                                       input(2),
                                       input(3),
                                       launch.data<void>(first),
                                       launch.data<void>(second),
                                       launch.data<float>(op.logsumexp),
                                       launch.data<float>(levels),
                                       launch.data<float>(op.mask),
                                       launch.data<std::uint64_t>(op.key),
                                       {op.mask_step(0), op.mask_step(1), op.mask_step(2), op.mask_step(3)},
                                       as_int(op.queries),
                                       as_int(op.keys),
                                       as_int(op.heads),
                                       as_int(op.groups),
                                       static_cast<float>(op.form.scale),
                                       static_cast<float>(1 / (1 - op.form.dropout)),
                                       drop_threshold(op.form.dropout)};
    printed.launch(blocks, attention_threads, bytes, launch, &arguments);
  };
  Kernel kernel{name_of(is_forward ? Op::attention : Op::attention_grad),
                {op.q, op.k, op.v, op.dy, op.mask, op.key},
                {first},
                run,
                is_forward ? op.flops : op.flops / 2};
  (is_forward ? kernel.writes : kernel.reads).push_back(op.logsumexp);
  (owns_keys ? kernel.reads : kernel.writes).push_back(levels);
  if (!is_forward) (owns_keys ? kernel.writes : kernel.reads).push_back(second);
  lowering.emit(std::move(kernel));
}

}  // namespace

void lower_attention(Lowering& lowering, const Node& node) {
  AttentionOperands op(node);
  const Precision precision = lowering.builder.options().precision;
  const Type type = precision == Precision::bf16 ? Type::bfloat16 : Type::float32;
  if (precision == Precision::fp32 || attention_bytes(op, type, AttentionPass::keys, 16) > hardware().shared_bytes)
    return lowering.emit_sequence_op(node);
  for (BufferView* factor : {&op.q, &op.k, &op.v, &op.dy}) {
    if (factor->buffer >= 0) *factor = lowering.with_type(*factor, type);
  }
  if (node.op == Op::attention) return emit_attention_pass(lowering, op, AttentionPass::forward, {});
  const BufferView levels = lowering.builder.scratch(Type::float32, op.logsumexp.size());
  emit_attention_pass(lowering, op, AttentionPass::queries, levels);
  emit_attention_pass(lowering, op, AttentionPass::keys, levels);
}

}  // namespace oribi::cuda
