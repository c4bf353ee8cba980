// What a kernel's Launch means here: the stream is a Stream, and a memory handle is a cl_mem.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>

#include "libraries/opencl.hpp"
#include "oribi/backend/program.hpp"

namespace oribi::opencl {

class Stream : public std::enable_shared_from_this<Stream> {
 public:
  Stream(cl_context context, cl_device_id device)
      : context_(context), queue_(create("to create a queue", api().CreateCommandQueue, context, device, 0)) {}

  cl_command_queue queue() const { return queue_.get(); }
  /// Some drivers start nothing until they are told to.
  void flush() const { check(api().Flush(queue()), "to start kernels"); }
  void wait() const { check(api().Finish(queue()), "while running kernels"); }

  /// Lends `use` a buffer for the work that it queues, or null for no bytes. It is for a library that takes no offset,
  /// and so cannot work in a program's own scratch memory.
  void with_workspace(std::int64_t bytes, const std::function<void(cl_mem)>& use) {
    const std::scoped_lock lock(mutex_);
    if (bytes > workspace_bytes_) {
      workspace_.reset(create("to allocate", api().CreateBuffer, context_, CL_MEM_READ_WRITE, bytes, nullptr));
      workspace_bytes_ = bytes;
    }
    use(bytes > 0 ? workspace_.get() : nullptr);
  }

 private:
  cl_context context_;
  Owned<cl_command_queue> queue_;
  std::mutex mutex_;
  Owned<cl_mem> workspace_;
  std::int64_t workspace_bytes_ = 0;
};

inline Stream& stream_of(const Launch& launch) { return *static_cast<Stream*>(launch.stream); }

/// Null for an absent operand.
inline cl_mem memory_of(const BufferView& operand, const Launch& launch) {
  return operand.buffer < 0 ? nullptr : static_cast<cl_mem>(launch.addresses[operand.buffer].memory);
}

/// In bytes.
inline std::int64_t offset_of(const BufferView& operand, const Launch& launch) {
  return operand.buffer < 0 ? 0 : launch.addresses[operand.buffer].offset + operand.offset;
}

}  // namespace oribi::opencl
