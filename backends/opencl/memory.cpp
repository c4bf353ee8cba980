#include "memory.hpp"

#include <algorithm>
#include <iterator>

#include "oribi/backend/device.hpp"

namespace oribi::opencl {

Owned<cl_mem> Memory::make_buffer(cl_mem_flags flags, std::int64_t bytes) const {
  cl_int status = CL_SUCCESS;
  Owned<cl_mem> buffer(api().CreateBuffer(context_, flags, bytes, nullptr, &status));
  if (status == CL_INVALID_BUFFER_SIZE || status == CL_OUT_OF_RESOURCES) throw OutOfMemory(status_text(status));
  check(status, "to allocate");
  return buffer;
}

cl_mem Memory::allocate(std::int64_t bytes) {
  if (bytes > usage().free_bytes) throw OutOfMemory("the device's memory is full");
  Owned<cl_mem> buffer = make_buffer(CL_MEM_READ_WRITE, bytes);
  // Drivers put off the allocation until the first use, where its failure could not be handled.
  const char first_byte = 0;
  const cl_int status =
      api().EnqueueWriteBuffer(chores_.queue(), buffer.get(), CL_TRUE, 0, 1, &first_byte, 0, nullptr, nullptr);
  if (status == CL_OUT_OF_RESOURCES) throw OutOfMemory(status_text(status));
  check(status, "to allocate");
  bytes_held_ += bytes;
  return buffer.release();
}

void Memory::release(cl_mem buffer) {
  const Owned<cl_mem> owned(buffer);
  bytes_held_ -= static_cast<std::int64_t>(number_info<std::size_t>(api().GetMemObjectInfo, buffer, CL_MEM_SIZE));
}

Usage Memory::usage() const {
  const std::int64_t total = hardware_->facts.memory_bytes;
  return {.free_bytes = std::max<std::int64_t>(total - bytes_held_, 0),
          .total_bytes = total,
          .largest_block_bytes = hardware_->largest_block_bytes};
}

void* Memory::pin(std::int64_t bytes) {
  Owned<cl_mem> buffer = make_buffer(CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes);
  void* start = create("to pin host memory", api().EnqueueMapBuffer, chores_.queue(), buffer.get(), CL_TRUE,
                       CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr);
  const std::scoped_lock lock(mutex_);
  pinned_.emplace(reinterpret_cast<std::uintptr_t>(start), Pinned{std::move(buffer), bytes});
  return start;
}

void Memory::unpin(void* start) {
  std::unique_lock lock(mutex_);
  const auto entry = pinned_.extract(reinterpret_cast<std::uintptr_t>(start));
  lock.unlock();
  check(api().EnqueueUnmapMemObject(chores_.queue(), entry.mapped().buffer.get(), start, 0, nullptr, nullptr),
        "to free pinned memory");
  chores_.wait();
}

bool Memory::is_pinned(const void* address) const {
  const auto place = reinterpret_cast<std::uintptr_t>(address);
  const std::scoped_lock lock(mutex_);
  const auto after = pinned_.upper_bound(place);
  if (after == pinned_.begin()) return false;
  const auto& [start, block] = *std::prev(after);
  return place - start < static_cast<std::uintptr_t>(block.bytes);
}

}  // namespace oribi::opencl
