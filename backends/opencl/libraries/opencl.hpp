// OpenCL 1.2, through the system's loader, which is itself loaded at run time.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>
#include <string>
#include <type_traits>

#include "oribi/backend/setup.hpp"

namespace oribi::opencl {

using namespace backend;

// clang-format off
#define ORIBI_OPENCL_FUNCTIONS(X)                                                                                     \
  X(GetPlatformIDs) X(GetPlatformInfo) X(GetDeviceIDs) X(GetDeviceInfo) X(CreateContext)                              \
  X(CreateCommandQueue) X(ReleaseCommandQueue) X(Flush) X(Finish)                                                     \
  X(EnqueueMarkerWithWaitList) X(EnqueueBarrierWithWaitList) X(WaitForEvents) X(ReleaseEvent)                         \
  X(CreateBuffer) X(CreateSubBuffer) X(ReleaseMemObject) X(EnqueueReadBuffer) X(EnqueueWriteBuffer) X(EnqueueCopyBuffer)                 \
  X(EnqueueMapBuffer) X(EnqueueUnmapMemObject) X(GetMemObjectInfo)                                                    \
  X(CreateProgramWithSource) X(CreateProgramWithBinary) X(BuildProgram) X(GetProgramInfo) X(GetProgramBuildInfo)      \
  X(ReleaseProgram) X(CreateKernel) X(ReleaseKernel) X(GetKernelInfo) X(GetKernelArgInfo) X(GetKernelWorkGroupInfo)   \
  X(SetKernelArg) X(EnqueueNDRangeKernel)
// clang-format on

struct Api {
#define ORIBI_DECLARE(name) decltype(&cl##name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  ORIBI_OPENCL_FUNCTIONS(ORIBI_DECLARE)
#undef ORIBI_DECLARE
};

/// The state of the loader.
const Finding& loader_finding();
/// Throws if there is no loader.
const Api& api();

/// Such as "CL_INVALID_VALUE (-30)".
std::string status_text(cl_int status);
/// Throws "OpenCL failed `doing`: ...", as OutOfMemory if that is the cause.
void check(cl_int status, const char* doing);

/// Calls one of the functions that make an object and give their status through the last argument.
template <class Function, class... Arguments>
auto create(const char* doing, Function function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  const auto object = function(arguments..., &status);
  check(status, doing);
  return object;
}

/// Calls one of the `clGet...Info` functions for a text, and trims it.
template <class Function, class... Arguments>
std::string text_info(Function function, Arguments... arguments) {
  std::size_t size = 0;
  check(function(arguments..., 0, nullptr, &size), "to describe itself");
  std::string text(size, '\0');
  if (size > 0) check(function(arguments..., size, text.data(), nullptr), "to describe itself");
  const std::string blanks(" \n\0", 3);
  text.erase(text.find_last_not_of(blanks) + 1);
  return text.erase(0, text.find_first_not_of(blanks));
}

/// The same for a number.
template <class Value, class Function, class... Arguments>
Value number_info(Function function, Arguments... arguments) {
  Value value{};
  check(function(arguments..., sizeof(value), &value, nullptr), "to describe itself");
  return value;
}

struct Releaser {
  void operator()(cl_command_queue queue) const { api().ReleaseCommandQueue(queue); }
  void operator()(cl_event event) const { api().ReleaseEvent(event); }
  void operator()(cl_kernel kernel) const { api().ReleaseKernel(kernel); }
  void operator()(cl_mem memory) const { api().ReleaseMemObject(memory); }
  void operator()(cl_program program) const { api().ReleaseProgram(program); }
};
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser>;

}  // namespace oribi::opencl
