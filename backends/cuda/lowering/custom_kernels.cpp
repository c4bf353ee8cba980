#include <array>
#include <stdexcept>

#include "lowering/lowering.hpp"
#include "oribi/backend/custom_kernel.hpp"

namespace oribi::cuda {
namespace {

int attribute_of_card(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  check(cudaGetDevice(&device), "to name its device");
  check(cudaDeviceGetAttribute(&value, attribute, device), "to describe the GPU");
  return value;
}

/// CUDA itself would only say "invalid argument".
void check_custom_launch(const CustomLaunch& launch, int most_threads, int most_shared_bytes) {
  const auto at_most = [&](const std::string& what, std::int64_t count, int most) {
    if (count <= most) return;
    throw std::invalid_argument(std::string("kernel '") + launch.source->name + "' can have at most " +
                                std::to_string(most) + ' ' + what + " on this GPU, not " + std::to_string(count));
  };
  constexpr std::array block_limits{cudaDevAttrMaxBlockDimX, cudaDevAttrMaxBlockDimY, cudaDevAttrMaxBlockDimZ};
  constexpr std::array grid_limits{cudaDevAttrMaxGridDimX, cudaDevAttrMaxGridDimY, cudaDevAttrMaxGridDimZ};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::string along = std::string(" along ") + "xyz"[axis];
    at_most("threads in a block" + along, launch.block[axis], attribute_of_card(block_limits[axis]));
    at_most("blocks in the grid" + along, launch.grid[axis], attribute_of_card(grid_limits[axis]));
  }
  at_most("threads in a block", std::int64_t{launch.block[0]} * launch.block[1] * launch.block[2], most_threads);
  at_most("bytes of dynamic shared memory", launch.shared_bytes, most_shared_bytes);
}

dim3 dim3_of(const std::array<std::int32_t, 3>& axes) {
  return {static_cast<unsigned>(axes[0]), static_cast<unsigned>(axes[1]), static_cast<unsigned>(axes[2])};
}

}  // namespace

void lower_custom_kernel(Lowering& lowering, const Node& node) {
  const auto custom = node.attributes.as<CustomLaunch>();
  if (*custom.source->cuda == '\0') fail_without_source(node, "CUDA");
  const auto function = std::make_shared<Function>(Function{custom.source->name, custom.source->cuda, true});
  lowering.providers.jit.compile({&function, 1});
  const cudaFuncAttributes needs = allow_shared_memory(function->handle);
  check_custom_launch(custom, needs.maxThreadsPerBlock, needs.maxDynamicSharedSizeBytes);

  // A slot of 8 bytes for each parameter; the pointers' are filled in at each launch.
  std::vector<std::int64_t> slots(node.inputs.count + node.outputs.count);
  for (const ScalarArgument& scalar : match_parameters(node, function->parameters)) slots.push_back(scalar.bits);
  const std::vector<BufferView> inputs(node.inputs.begin(), node.inputs.end());
  const std::vector<BufferView> outputs(node.outputs.begin(), node.outputs.end());
  const std::string doing = std::string("to launch kernel '") + custom.source->name + "'";

  // It does not start early as the own kernels do, since users' code does not wait for its inputs by itself.
  const auto run = [=, handle = function->handle](const Launch& launch) {
    std::vector<std::int64_t> values = slots;
    auto next = values.begin();
    for (const BufferView& input : inputs) *next++ = reinterpret_cast<std::intptr_t>(launch.data<void>(input));
    for (const BufferView& output : outputs) {
      void* memory = launch.data<void>(output);
      *next++ = reinterpret_cast<std::intptr_t>(memory);
      if (custom.zero_outputs != 0) check(cudaMemsetAsync(memory, 0, output.bytes(), stream_of(launch)), doing.c_str());
    }
    std::vector<void*> arguments;
    arguments.reserve(values.size());
    for (std::int64_t& value : values) arguments.push_back(&value);
    check(cudaLaunchKernel(handle, dim3_of(custom.grid), dim3_of(custom.block), arguments.data(), custom.shared_bytes,
                           stream_of(launch)),
          doing.c_str());
  };
  lowering.emit({name_of(node.op) + '[' + custom.source->name + ']', inputs, outputs, run});
}

}  // namespace oribi::cuda
