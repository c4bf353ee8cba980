// The launches of the kernels that serve one op each, with no fusion.
#pragma once

#include <vector>

#include "runtime.hpp"

namespace oribi::cuda {

/// A node that outlives its graph.
struct OpArguments {
  std::vector<Operand> inputs, outputs;
  Attributes attributes;
  Operand scratch{};
};

using OpLauncher = void(const OpArguments&, const Launch&);

OpLauncher launch_cast, launch_affine, launch_unary, launch_binary, launch_binary_scalar, launch_where;
OpLauncher launch_strided_read, launch_strided_write, launch_concatenate, launch_take, launch_take_grad,
    launch_take_batch;
/// take_batch of bytes, in rows of whole words, followed by the float32 affine op whose output and attributes it has.
OpLauncher launch_take_scaled_batch;
OpLauncher launch_softmax, launch_log_softmax, launch_softmax_cross_entropy, launch_softmax_cross_entropy_grad;
OpLauncher launch_advance, launch_next_key, launch_uniform, launch_accumulate, launch_moving_average;
OpLauncher launch_reduce, launch_moments, launch_batch_norm_grad_scale, launch_batch_norm_grad_input;

/// The scratch bytes that the reductions need to fold the middle axis of (outer, length, inner).
std::int64_t fold_scratch_bytes(std::int64_t outer, std::int64_t length, std::int64_t inner);

/// Fills `op.scratch` with partial sums of a grouped convolution's filter gradient, each over a share of dy's rows.
OpLauncher launch_grouped_filter_parts;

/// A float32 matrix with `rows` rows into its transpose.
void launch_transpose(const Operand& from, const Operand& to, std::int64_t rows, const Launch& launch);

/// Fills float32 memory with values in [-1, 1), for timing on something other than zeros.
void launch_fill_noise(void* memory, std::int64_t count, cudaStream_t stream);

/// The architecture, such as 90, that the kernels which the current device runs were compiled for.
int compiled_architecture();

}  // namespace oribi::cuda
