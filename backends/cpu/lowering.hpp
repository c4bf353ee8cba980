// Each op has one function here that emits its kernel; device.cpp lists them by name.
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
using backend::Operand;

using Run = std::function<void(const Launch&)>;

inline Threads threads_of(const ProgramBuilder& builder) { return Threads(builder.options().threads); }

/// Emits a kernel that computes `node` alone.
void emit(ProgramBuilder& builder, const Node& node, Run run, std::vector<Operand> scratch = {});

/// Emits a kernel that fills a new buffer from `weights`, once and for all if they are constant.
/// `fill(weights, buffer, task)` is called for each of `tasks`. What it writes depends only on the weights, the node's
/// attributes and `method`, never on the batch.
Operand emit_packing(ProgramBuilder& builder, const Node& node, const std::string& method, const Operand& weights,
                     Index floats, Index tasks, std::function<void(const float*, float*, Index)> fill);

using Lowering = void(ProgramBuilder& builder, const Node& node);

/// Emits `node` with the stages that follow it, if it is an epilogue stage: dropout and relu_grad always are.
bool lower_stages(ProgramBuilder& builder, const Node& node);

Lowering lower_cast, lower_affine, lower_unary, lower_binary, lower_binary_scalar, lower_where, lower_uniform;
Lowering lower_strided_read, lower_strided_write, lower_concatenate, lower_take, lower_take_grad, lower_take_batch;
Lowering lower_reduce;
Lowering lower_moments, lower_batch_norm, lower_batch_norm_grad_scale, lower_batch_norm_grad_input;
Lowering lower_softmax, lower_cross_entropy, lower_cross_entropy_grad;
Lowering lower_advance, lower_next_key, lower_accumulate, lower_moving_average, lower_optimizer_update;
Lowering lower_begin_all_reduce, lower_end_all_reduce;

// For float32. `lower_conv` takes input gradients too.
Lowering lower_matmul, lower_conv, lower_conv_grad_filter;
Lowering lower_max_pool, lower_max_pool_grad, lower_average_pool, lower_average_pool_grad;

// For float64.
namespace reference {
Lowering lower_matmul, lower_conv, lower_conv_grad_input, lower_conv_grad_filter;
Lowering lower_max_pool, lower_max_pool_grad, lower_average_pool, lower_average_pool_grad;
}  // namespace reference

}  // namespace oribi::cpu
