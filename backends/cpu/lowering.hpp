// The functions that emit the CPU's own kernels. claims.cpp says which ops they are for.
// They are cold, so that they are compiled for size; the kernels that they emit are not.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "oribi/backend/ops.hpp"
#include "oribi/backend/patterns.hpp"
#include "oribi/backend/program.hpp"
#include "threads.hpp"

namespace oribi::cpu {

// A backend is written in the interface's vocabulary throughout.
using namespace backend;
using backend::BufferView;

using Run = std::function<void(const Launch&)>;

inline Threads threads_of(const ProgramBuilder& builder) { return Threads(builder.options().threads); }

/// A product's table of offsets.
inline std::vector<Index> multiples_of(Index step, Index count) {
  std::vector<Index> table(count);
  for (Index i = 0; i < count; ++i) table[i] = i * step;
  return table;
}

/// Emits a kernel that computes `node` alone.
[[gnu::cold]] void emit(ProgramBuilder& builder, const Node& node, Run run, std::vector<BufferView> scratch = {});

/// Emits a kernel that fills a new buffer from `weights`, once and for all if they are constant.
/// `fill(weights, buffer, task)` is called for each of `tasks`. What it writes depends only on the weights, the node's
/// attributes and `method`, never on the batch.
[[gnu::cold]] BufferView emit_packing(ProgramBuilder& builder, const Node& node, const std::string& method,
                                      const BufferView& weights, Index floats, Index tasks,
                                      std::function<void(const float*, float*, Index)> fill);

/// Whether this is a dense layer's gradient that the optimizer's kernel computes itself.
[[gnu::cold]] bool joins_update(const ProgramBuilder& builder, const Node& node);
bool claims_composite(const Node& node);
[[gnu::cold]] std::optional<Claim> claim(ProgramBuilder& builder, const Node& node);

struct Epilogue;
using Lowering = void(ProgramBuilder& builder, const Node& node);
using LoweringWithEpilogue = void(ProgramBuilder& builder, const Node& node, const Epilogue& epilogue);

[[gnu::cold]] Lowering lower_pad, lower_concatenate, lower_take, lower_take_grad;
[[gnu::cold]] Lowering lower_moments, lower_batch_norm_grad_scale, lower_optimizer_update, lower_all_reduce;
[[gnu::cold]] LoweringWithEpilogue lower_batch_norm, lower_batch_norm_grad_input;

// For float32. All but the product take input gradients too.
[[gnu::cold]] Lowering lower_recurrence, lower_attention;
[[gnu::cold]] LoweringWithEpilogue lower_matmul, lower_conv, lower_pool;
/// `dbias` may be absent.
[[gnu::cold]] void lower_conv_grad_filter(ProgramBuilder& builder, const Node& node, const BufferView& dbias);

namespace reference {
/// For products and pools in float64.
[[gnu::cold]] Lowering lower;
}  // namespace reference

}  // namespace oribi::cpu
