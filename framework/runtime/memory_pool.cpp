#include "memory_pool.hpp"

#include <algorithm>
#include <bit>

#include "device_state.hpp"
#include "nvidia_driver.hpp"
#include "oribi/detail/text.hpp"
#include "settings_state.hpp"

namespace oribi::detail {

std::int64_t MemoryPool::block_size(std::int64_t bytes) const {
  if (device_->is_host()) return bytes;
  // Sixteen sizes to each doubling: similar requests share blocks and waste at most 6%, and at most a driver's page.
  const auto step =
      std::clamp<std::int64_t>(static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(bytes) / 16), 512, 2 << 20);
  return (bytes + step - 1) / step * step;
}

void* MemoryPool::take_cached(std::int64_t block) {
  if (device_->is_host()) return nullptr;
  const std::lock_guard lock(mutex_);
  std::vector<void*>& blocks = cached_[block];
  if (blocks.empty() || (limit_ > 0 && reserved_ > limit_)) return nullptr;
  void* memory = blocks.back();
  blocks.pop_back();
  return memory;
}

void* MemoryPool::try_reserve(std::int64_t block) {
  const std::int64_t total = reserved_ += block;
  void* memory = nullptr;
  backend::Status status = backend::Status::out_of_memory;
  if (limit_ == 0 || total <= limit_) status = device_->table().allocate(device_->handle(), block, false, &memory);
  if (status == backend::Status::ok) return memory;
  reserved_ -= block;
  if (status == backend::Status::failed) device_->check(status);
  return nullptr;
}

void MemoryPool::unreserve(void* memory, std::int64_t block) noexcept {
  device_->table().release(device_->handle(), memory, false);
  reserved_ -= block;
}

void MemoryPool::drop_cached() {
  const std::lock_guard lock(mutex_);
  for (auto& [block, blocks] : cached_) {
    for (void* memory : blocks) unreserve(memory, block);
    blocks.clear();
  }
}

void MemoryPool::fail_to_allocate(std::int64_t bytes) {
  std::string message = text("out of memory on ", device_->name(), ": cannot allocate ", bytes_text(bytes), " with ",
                             bytes_text(in_use_), " in use");
  if (limit_ > 0 && in_use_ + block_size(bytes) > limit_) {
    message += text(" and a memory limit of ", bytes_text(limit_));
  } else if (const backend::Usage usage = device_->usage(); usage.total_bytes > 0) {
    message += text("; the device has ", bytes_text(usage.free_bytes), " of ", bytes_text(usage.total_bytes), " free");
    message += other_memory_holders(device_->name(), reserved_);
  }
  const std::int64_t most = capacity();
  throw AllocationError(message, most > 0 ? static_cast<double>(most) / static_cast<double>(bytes) : 1);
}

std::int64_t MemoryPool::capacity() {
  std::int64_t most = 0;
  if (device_->is_host()) {
    backend::DeviceEntry entry;
    device_->check(device_->table().device_entry(0, &entry));
    most =
        entry.memory_bytes / 2;  // The system promises more than it has, and ends a process that takes it at its word.
  } else if (const backend::Usage usage = device_->usage(); usage.free_bytes >= 0) {
    most = usage.free_bytes + reserved_;
  }
  return limit() > 0 && (most == 0 || limit_ < most) ? limit_.load() : most;
}

std::int64_t MemoryPool::limit() {
  if (const std::uint64_t generation = compute_settings().generation; generation != limit_generation_) {
    limit_ = memory_limit_of(*device_);
    limit_generation_ = generation;
  }
  return limit_;
}

void* MemoryPool::allocate(std::int64_t bytes) {
  limit();  // Brings `limit_` up to date.
  const std::int64_t block = block_size(bytes);
  void* memory = take_cached(block);
  if (memory == nullptr) memory = try_reserve(block);
  if (memory == nullptr) {
    drop_cached();
    memory = try_reserve(block);
  }
  if (memory == nullptr) fail_to_allocate(bytes);
  ++allocations_;
  const std::int64_t now = in_use_ += block;
  for (std::int64_t peak = peak_; now > peak && !peak_.compare_exchange_weak(peak, now);) {
  }
  return memory;
}

void MemoryPool::release(void* memory, std::int64_t bytes) noexcept {
  const std::int64_t block = block_size(bytes);
  in_use_ -= block;
  if (device_->is_host()) return unreserve(memory, block);
  const std::lock_guard lock(mutex_);
  cached_[block].push_back(memory);
}

}  // namespace oribi::detail
