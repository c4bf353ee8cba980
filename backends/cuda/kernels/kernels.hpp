// The launches of the compiled-in kernels that serve neither a product nor the optimizer.
#pragma once

#include <algorithm>
#include <vector>

#include "runtime.hpp"

namespace oribi::cuda {

/// Whether rows of `width` values in each of these operands can be accessed four at a time.
inline bool packs_of_four(std::int64_t width, const std::vector<BufferView>& operands) {
  return width % 4 == 0 && std::ranges::all_of(operands, [](const BufferView& operand) {
           return operand.offset % (4 * size_of(operand.type)) == 0;
         });
}

/// Which entries of some indices name each row of a table: for row r, entries[starts[r]] up to entries[starts[r + 1]].
struct TakenRows {
  BufferView starts, entries, workspace;
  TakenRows(ProgramBuilder& builder, const BufferView& indices, std::int64_t rows);
};
void launch_sort(const BufferView& indices, const TakenRows& taken, const Launch& launch);
void launch_take_grad(const BufferView& dy, const TakenRows& taken, const BufferView& dx, const Launch& launch);

/// A matrix with `rows` rows into its transpose. Either may be float32 or bfloat16.
void launch_transpose(const BufferView& from, const BufferView& to, std::int64_t rows, const Launch& launch);

/// Fills memory with `count` words that are small numbers both as float32 and as bfloat16, for timing on something
/// other than zeros.
void launch_fill_noise(void* memory, std::int64_t count, cudaStream_t stream);

/// For questions about the code that the current device runs.
const void* any_kernel();

}  // namespace oribi::cuda
