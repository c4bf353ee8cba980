// A layer for the OpenCL loader that makes any driver as strict as the specification allows. Kernels take work-groups
// of at most 32 items, and a buffer cannot be written while another queue may be using it.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <mutex>
#include <utility>

namespace {

constexpr std::size_t most_items = 32;

/// A moment in a queue.
using Place = std::pair<cl_command_queue, std::int64_t>;

struct Driver {
  const cl_icd_dispatch* real = nullptr;
  cl_icd_dispatch strict{};
  std::mutex mutex;
  std::int64_t clock = 0;
  std::map<cl_kernel, std::map<cl_uint, void*>> arguments;
  std::map<void*, Place> last_use;
  std::map<cl_event, Place> markers;
  /// How far the first queue has waited for the second. The host is the null queue.
  std::map<std::pair<cl_command_queue, cl_command_queue>, std::int64_t> awaited;
};

Driver& driver() {
  static auto& one = *new Driver;
  return one;
}

void note_wait(cl_command_queue waiter, const Place& place) {
  std::int64_t& known = driver().awaited[{waiter, place.first}];
  known = std::max(known, place.second);
}

cl_int CL_API_CALL group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what, std::size_t room,
                              void* value, std::size_t* size) {
  const cl_int status = driver().real->clGetKernelWorkGroupInfo(kernel, device, what, room, value, size);
  if (what == CL_KERNEL_WORK_GROUP_SIZE && value != nullptr) *static_cast<std::size_t*>(value) = most_items;
  return status;
}

cl_int CL_API_CALL set_argument(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
  const std::scoped_lock lock(driver().mutex);
  if (index == 0) driver().arguments.erase(kernel);
  if (size == sizeof(void*) && value != nullptr) driver().arguments[kernel][index] = *static_cast<void* const*>(value);
  return driver().real->clSetKernelArg(kernel, index, size, value);
}

cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const std::size_t* offset,
                          const std::size_t* items, const std::size_t* group, cl_uint waits, const cl_event* events,
                          cl_event* done) {
  if (group != nullptr && group[0] > most_items) return CL_INVALID_WORK_GROUP_SIZE;
  const std::scoped_lock lock(driver().mutex);
  for (const auto& [index, buffer] : driver().arguments[kernel]) driver().last_use[buffer] = {queue, ++driver().clock};
  return driver().real->clEnqueueNDRangeKernel(queue, kernel, axes, offset, items, group, waits, events, done);
}

cl_int CL_API_CALL write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, std::size_t offset,
                                std::size_t size, const void* from, cl_uint waits, const cl_event* events,
                                cl_event* done) {
  const std::scoped_lock lock(driver().mutex);
  const auto [user, when] = driver().last_use[buffer];
  if (user != queue && when > std::max(driver().awaited[{queue, user}], driver().awaited[{nullptr, user}])) {
    return CL_INVALID_OPERATION;
  }
  return driver().real->clEnqueueWriteBuffer(queue, buffer, blocks, offset, size, from, waits, events, done);
}

cl_int CL_API_CALL release_buffer(cl_mem buffer) {
  std::unique_lock lock(driver().mutex);
  driver().last_use.erase(buffer);
  lock.unlock();
  return driver().real->clReleaseMemObject(buffer);
}

cl_int CL_API_CALL mark(cl_command_queue queue, cl_uint waits, const cl_event* events, cl_event* done) {
  const std::scoped_lock lock(driver().mutex);
  const cl_int status = driver().real->clEnqueueMarkerWithWaitList(queue, waits, events, done);
  driver().markers[*done] = {queue, driver().clock};
  return status;
}

cl_int CL_API_CALL barrier(cl_command_queue queue, cl_uint waits, const cl_event* events, cl_event* done) {
  const std::scoped_lock lock(driver().mutex);
  for (cl_uint i = 0; i < waits; ++i) note_wait(queue, driver().markers[events[i]]);
  return driver().real->clEnqueueBarrierWithWaitList(queue, waits, events, done);
}

cl_int CL_API_CALL finish(cl_command_queue queue) {
  const std::scoped_lock lock(driver().mutex);
  note_wait(nullptr, {queue, driver().clock});
  return driver().real->clFinish(queue);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name): the loader's names.
cl_int CL_API_CALL clGetLayerInfo(cl_layer_info what, std::size_t /*room*/, void* value, std::size_t* size) {
  if (what != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  if (value != nullptr) *static_cast<cl_layer_api_version*>(value) = CL_LAYER_API_VERSION_100;
  if (size != nullptr) *size = sizeof(cl_layer_api_version);
  return CL_SUCCESS;
}

cl_int CL_API_CALL clInitLayer(cl_uint /*entries*/, const cl_icd_dispatch* real, cl_uint* own_entries,
                               const cl_icd_dispatch** own) {
  driver().real = real;
  cl_icd_dispatch& strict = driver().strict;
  strict.clGetKernelWorkGroupInfo = group_info;
  strict.clSetKernelArg = set_argument;
  strict.clEnqueueNDRangeKernel = launch;
  strict.clEnqueueWriteBuffer = write_buffer;
  strict.clReleaseMemObject = release_buffer;
  strict.clEnqueueMarkerWithWaitList = mark;
  strict.clEnqueueBarrierWithWaitList = barrier;
  strict.clFinish = finish;
  *own_entries = sizeof(strict) / sizeof(void*);
  *own = &strict;
  return CL_SUCCESS;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
