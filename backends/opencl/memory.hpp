// A device's buffers, and the host memory that is pinned for it.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>

#include "hardware.hpp"
#include "stream.hpp"

namespace oribi::opencl {

class Memory {
 public:
  Memory(const Hardware& hardware, cl_context context)
      : hardware_(&hardware), context_(context), chores_(context, hardware.id) {}

  cl_mem allocate(std::int64_t bytes);
  void release(cl_mem buffer);
  /// OpenCL does not tell what other programs hold, so the free memory counts only this one's.
  Usage usage() const;

  void* pin(std::int64_t bytes);
  /// No copy may be using it.
  void unpin(void* start);
  bool is_pinned(const void* address) const;

 private:
  struct Pinned {
    Owned<cl_mem> buffer;
    std::int64_t bytes;
  };

  Owned<cl_mem> make_buffer(cl_mem_flags flags, std::int64_t bytes) const;

  const Hardware* hardware_;
  cl_context context_;
  Stream chores_;
  std::atomic<std::int64_t> bytes_held_ = 0;
  mutable std::mutex mutex_;
  std::map<std::uintptr_t, Pinned> pinned_;
};

}  // namespace oribi::opencl
