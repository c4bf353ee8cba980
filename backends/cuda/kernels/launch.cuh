#pragma once

#include <array>

#include "kernels/basics.cuh"
#include "kernels/kernels.hpp"
#include "oribi/backend/dispatch.hpp"

namespace oribi::cuda {

template <class... Parameters>
void launch_kernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, std::size_t shared_bytes, cudaStream_t stream,
                   const std::type_identity_t<Parameters>&... arguments) {
  const std::array<const void*, sizeof...(Parameters)> all{&arguments...};
  launch_function(reinterpret_cast<const void*>(kernel), grid, block, shared_bytes, stream, all.data());
}

}  // namespace oribi::cuda
