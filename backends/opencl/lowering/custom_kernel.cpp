// Users' kernels. They take plain pointers, so a tensor that is part of a buffer is passed as a sub-buffer.
#include "oribi/backend/custom_kernel.hpp"

#include <algorithm>
#include <stdexcept>

#include "lowering/lowering.hpp"
#include "stream.hpp"

namespace oribi::opencl {
namespace {

/// Spelt as `match_parameters` wants them, without the pointer to local memory that may end them.
std::vector<std::string> parameter_types(const CompiledKernel& compiled, const CustomLaunch& launch) {
  cl_kernel kernel = compiled.shared.get();
  const auto info = api().GetKernelArgInfo;
  std::vector<std::string> types;
  const auto count = number_info<cl_uint>(api().GetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
  bool ends_in_local = false;
  for (cl_uint i = 0; i < count; ++i) {
    const auto space = number_info<cl_kernel_arg_address_qualifier>(info, kernel, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
      if (i + 1 < count)
        throw std::invalid_argument("only the last parameter of kernel '" + compiled.name +
                                    "' may point to local memory");
      ends_in_local = true;
      break;
    }
    std::string type = text_info(info, kernel, i, CL_KERNEL_ARG_TYPE_NAME);
    if (type.starts_with("unsigned ")) type.replace(0, type.find(' '), "u");
    std::erase(type, ' ');
    const auto qualifiers = number_info<cl_kernel_arg_type_qualifier>(info, kernel, i, CL_KERNEL_ARG_TYPE_QUALIFIER);
    const bool is_const = space == CL_KERNEL_ARG_ADDRESS_CONSTANT || (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0;
    types.push_back(is_const && type.ends_with('*') ? "const " + type : type);
  }
  if (ends_in_local != (launch.shared_bytes > 0)) {
    throw std::invalid_argument("kernel '" + compiled.name +
                                (ends_in_local
                                     ? "' ends in a pointer to local memory, but shared_bytes is 0"
                                     : "' is given shared_bytes, so its last parameter must point to local memory"));
  }
  return types;
}

void check_block(const CompiledKernel& compiled, const CustomLaunch& launch, const Hardware& hardware) {
  const auto info = api().GetKernelWorkGroupInfo;
  const auto most = number_info<std::size_t>(info, compiled.shared.get(), hardware.id, CL_KERNEL_WORK_GROUP_SIZE);
  const auto& [x, y, z] = launch.block;
  if (static_cast<double>(x) * y * z > static_cast<double>(most)) {
    throw std::invalid_argument("kernel '" + compiled.name + "' takes a block of at most " + std::to_string(most) +
                                " work-items here, not " + std::to_string(x) + "x" + std::to_string(y) + "x" +
                                std::to_string(z));
  }
  if (launch.shared_bytes > hardware.local_bytes) {
    throw std::invalid_argument("kernel '" + compiled.name + "' asks for " + std::to_string(launch.shared_bytes) +
                                " bytes of shared memory, but the device has " + std::to_string(hardware.local_bytes));
  }
}

struct UsersLaunch {
  struct Tensor {
    BufferView operand;
    bool is_output;
    bool may_be_whole;  ///< It has a buffer to itself, or at least is not in the step's arena.
    BufferView spare;   ///< Where to copy it if it starts where no sub-buffer may.
  };

  std::shared_ptr<CompiledKernel> compiled;
  CustomLaunch shape;
  std::vector<Tensor> tensors;
  std::vector<ScalarArgument> scalars;
  std::int64_t boundary;

  void operator()(const Launch& launch) const {
    cl_kernel kernel = compiled->shared.get();
    const std::scoped_lock lock(compiled->mutex);
    std::vector<Owned<cl_mem>> pieces;
    cl_uint next = 0;
    const auto pass = [&](std::size_t size, const void* value) {
      check(api().SetKernelArg(kernel, next++, size, value), "to pass an argument");
    };
    for (const Tensor& tensor : tensors) {
      Address address = address_for(tensor, launch);
      if (is_astray(tensor, launch)) copy(address, own_address(tensor, launch), tensor, launch);
      if (address.offset != 0 || !tensor.may_be_whole) {
        const cl_buffer_region region{static_cast<std::size_t>(address.offset),
                                      static_cast<std::size_t>(tensor.operand.bytes())};
        address.memory =
            pieces
                .emplace_back(create("to make a sub-buffer", api().CreateSubBuffer, static_cast<cl_mem>(address.memory),
                                     CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region))
                .get();
      }
      pass(sizeof(cl_mem), static_cast<const void*>(&address.memory));
    }
    for (const ScalarArgument& scalar : scalars) pass(scalar.size, &scalar.bits);
    if (shape.shared_bytes > 0) pass(shape.shared_bytes, nullptr);

    std::array<std::size_t, 3> block{};
    std::array<std::size_t, 3> items{};
    for (std::size_t axis = 0; axis < block.size(); ++axis) {
      block[axis] = shape.block[axis];
      items[axis] = block[axis] * shape.grid[axis];
    }
    check(api().EnqueueNDRangeKernel(stream_of(launch).queue(), kernel, 3, nullptr, items.data(), block.data(), 0,
                                     nullptr, nullptr),
          ("to launch kernel '" + compiled->name + "'").c_str());
    for (const Tensor& tensor : tensors) {
      if (tensor.is_output && is_astray(tensor, launch))
        copy(own_address(tensor, launch), address_for(tensor, launch), tensor, launch);
    }
  }

  static Address own_address(const Tensor& tensor, const Launch& launch) {
    return {memory_of(tensor.operand, launch), offset_of(tensor.operand, launch)};
  }
  bool is_astray(const Tensor& tensor, const Launch& launch) const {
    return offset_of(tensor.operand, launch) % boundary != 0;
  }
  Address address_for(const Tensor& tensor, const Launch& launch) const {
    if (!is_astray(tensor, launch)) return own_address(tensor, launch);
    return {memory_of(tensor.spare, launch), ceil_div(offset_of(tensor.spare, launch), boundary) * boundary};
  }
  static void copy(Address to, Address from, const Tensor& tensor, const Launch& launch) {
    check(api().EnqueueCopyBuffer(stream_of(launch).queue(), static_cast<cl_mem>(from.memory),
                                  static_cast<cl_mem>(to.memory), from.offset, to.offset, tensor.operand.bytes(), 0,
                                  nullptr, nullptr),
          "to copy a tensor");
  }
};

}  // namespace

void lower_custom_kernel(Lowering& lowering, const Node& node) {
  const auto shape = node.attributes.as<CustomLaunch>();
  if (*shape.source->opencl == '\0') fail_without_source(node, "OpenCL");
  const auto compiled = lowering.compiler.users_kernel(shape.source->opencl, shape.source->name);
  std::unique_lock lock(compiled->mutex);
  check_block(*compiled, shape, lowering.hardware);
  const std::int64_t boundary = lowering.hardware.sub_buffer_boundary;
  UsersLaunch run{compiled, shape, {}, match_parameters(node, parameter_types(*compiled, shape)), boundary};
  lock.unlock();

  Kernel kernel{
      compiled->name, {node.inputs.begin(), node.inputs.end()}, {node.outputs.begin(), node.outputs.end()}, {}};
  const auto add = [&](const BufferView& operand, bool is_output) {
    const BufferView spare =
        boundary > alignment ? lowering.builder.scratch(Type::uint8, operand.bytes() + boundary) : BufferView();
    run.tensors.push_back({operand, is_output, !lowering.builder.is_internal(operand), spare});
    kernel.writes.push_back(spare);
  };
  for (const BufferView& input : node.inputs) add(input, false);
  for (const BufferView& output : node.outputs) {
    add(output, true);
    if (shape.zero_outputs != 0) lowering.emit(zeros_in(output));
  }
  kernel.run = std::move(run);
  lowering.builder.emit(std::move(kernel));
}

}  // namespace oribi::opencl
