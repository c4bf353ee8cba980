// The launches of the kernels that serve one op each, with no fusion.
#pragma once

#include <algorithm>
#include <vector>

#include "runtime.hpp"

namespace oribi::cuda {

/// A node that outlives its graph.
struct OpArguments {
  std::vector<Operand> inputs, outputs;
  Attributes attributes;
  Operand scratch{};
};

/// Whether rows of `width` values in each of these operands can be accessed four at a time.
inline bool packs_of_four(std::int64_t width, const std::vector<Operand>& operands) {
  return width % 4 == 0 && std::ranges::all_of(operands, [](const Operand& operand) {
           return operand.offset % (4 * size_of(operand.type)) == 0;
         });
}

using OpLauncher = void(const OpArguments&, const Launch&);

OpLauncher launch_cast, launch_affine, launch_unary, launch_binary, launch_binary_scalar, launch_where;
OpLauncher launch_strided_read, launch_strided_write, launch_concatenate, launch_take, launch_take_grad,
    launch_take_batch;
/// take_batch of bytes, in rows of whole words, followed by the float32 affine op whose output and attributes it has.
OpLauncher launch_take_scaled_batch;
OpLauncher launch_softmax, launch_log_softmax, launch_softmax_cross_entropy, launch_softmax_cross_entropy_grad;
OpLauncher launch_advance, launch_uniform, launch_accumulate, launch_moving_average;
/// Has the outputs of up to `most_keys_at_once` next_key ops, which it does in order.
OpLauncher launch_next_keys;
inline constexpr std::size_t most_keys_at_once = 8;
OpLauncher launch_reduce;

/// The scratch bytes that the reductions need to fold the middle axis of (outer, length, inner).
std::int64_t fold_scratch_bytes(std::int64_t outer, std::int64_t length, std::int64_t inner);

/// Fills `op.scratch` with partial sums of a grouped convolution's filter gradient, each over a share of dy's rows.
OpLauncher launch_grouped_filter_parts;

/// A matrix with `rows` rows into its transpose. Either may be float32 or bfloat16.
void launch_transpose(const Operand& from, const Operand& to, std::int64_t rows, const Launch& launch);

/// Fills memory with `count` words that are small numbers both as float32 and as bfloat16, for timing on something
/// other than zeros.
void launch_fill_noise(void* memory, std::int64_t count, cudaStream_t stream);

/// The architecture, such as 90, that the kernels which the current device runs were compiled for.
int compiled_architecture();

}  // namespace oribi::cuda
