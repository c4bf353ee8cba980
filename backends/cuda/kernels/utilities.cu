#include "kernels/values.cuh"
#include "oribi/backend/random_bits.hpp"

namespace oribi::cuda {
namespace {

__global__ void transpose_kernel(Values<float> from, Values<float> to, int rows, int columns) {
  __shared__ float tile[32][33];
  await_earlier_kernels();
  const int tiles_across = (columns + 31) / 32;
  const int top = static_cast<int>(blockIdx.x) / tiles_across * 32;
  const int left = static_cast<int>(blockIdx.x) % tiles_across * 32;
  const int x = static_cast<int>(threadIdx.x);
  for (int y = static_cast<int>(threadIdx.y); y < 32; y += 8) {
    if (top + y < rows && left + x < columns) tile[y][x] = from.at<1>((top + y) * columns + left + x)[0];
  }
  __syncthreads();
  for (int y = static_cast<int>(threadIdx.y); y < 32; y += 8) {
    if (left + y < columns && top + x < rows) to.put<1>((left + y) * rows + top + x, {tile[x][y]});
  }
}

/// Each half has a random sign and mantissa, and an exponent from -4 to -1.
__global__ void noise_kernel(std::uint32_t* words, std::int64_t count) {
  await_earlier_kernels();
  for (std::int64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    words[i] = (random_bits(1, static_cast<std::uint32_t>(i)) & 0x81FF81FFU) + 0x3D803D80U;
}

}  // namespace

void launch_fill_noise(void* memory, std::int64_t count, cudaStream_t stream) {
  launch_kernel(noise_kernel, 1024, block_threads, 0, stream, static_cast<std::uint32_t*>(memory), count);
}

const void* any_kernel() { return reinterpret_cast<const void*>(noise_kernel); }

void launch_transpose(const BufferView& from, const BufferView& to, std::int64_t rows, const Launch& launch) {
  const std::int64_t columns = from.size() / rows;
  launch_kernel(transpose_kernel, static_cast<unsigned>(ceil_div(rows, 32) * ceil_div(columns, 32)), {32, 8}, 0,
                stream_of(launch), Values<float>(from, launch), Values<float>(to, launch), static_cast<int>(rows),
                static_cast<int>(columns));
}

}  // namespace oribi::cuda
