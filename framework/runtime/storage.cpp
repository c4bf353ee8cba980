#include "storage.hpp"

#include <atomic>
#include <vector>

#include "oribi/detail/debug.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::detail {
namespace {

std::atomic<bool> poisoning{false};
thread_local std::int64_t largest_tensor_bytes = 0;

}  // namespace

void poison_new_memory(bool enabled) { poisoning = enabled; }

Storage::~Storage() {
  if (memory == nullptr || is_borrowed) return;
  if (pinned_by != nullptr) {
    pinned_by->table().release(pinned_by->handle(), memory, true);
  } else {
    device->pool().release(memory, bytes);
  }
}

void limit_tensors_of_thread(std::int64_t bytes) { largest_tensor_bytes = bytes; }

void check_writable(std::string_view who, const Tensor& tensor) {
  if (tensor.impl()->storage->is_read_only) fail(who, ": cannot write to a tensor that wraps a const buffer");
}

std::shared_ptr<Storage> allocate_storage(DeviceState& device, std::int64_t bytes) {
  if (largest_tensor_bytes > 0 && bytes > largest_tensor_bytes) {
    fail("a tensor of ", bytes_text(bytes), " is too large: the limit for this file is ",
         bytes_text(largest_tensor_bytes));
  }
  auto storage = std::make_shared<Storage>(device, bytes);
  if (bytes == 0) return storage;
  storage->memory = device.pool().allocate(bytes);
  if (poisoning.load(std::memory_order_relaxed)) {
    const std::vector<std::uint8_t> poison(bytes, 0xFF);
    device.check(device.table().upload(device.handle(), device.main_stream(), {storage->memory}, poison.data(), bytes));
  }
  return storage;
}

Tensor view_of(std::shared_ptr<Storage> storage, std::int64_t offset, const Shape& shape, DType dtype) {
  return Tensor(std::make_shared<TensorImpl>(TensorImpl{std::move(storage), offset, shape, dtype}));
}

Tensor pinned_tensor(const Shape& shape, DType dtype, const Device& device) {
  DeviceState& lender = device.state();
  if (lender.is_host() || shape.size() == 0) return empty(shape, dtype);
  auto storage = std::make_shared<Storage>(cpu_device(), shape.size() * size_of(dtype));
  lender.check(lender.table().allocate(lender.handle(), storage->bytes, true, &storage->memory));
  storage->pinned_by = &lender;
  return view_of(std::move(storage), 0, shape, dtype);
}

void upload(const Tensor& to, const Tensor& from, void* stream) {
  if (to.size() == 0) return;
  const DeviceState& device = to.device().state();
  device.check(
      device.table().upload(device.handle(), stream, to.impl()->address(), tensor_bytes(from).data(), to.byte_size()));
}

void download(const Tensor& to, const Tensor& from, void* stream) {
  if (to.size() == 0) return;
  const DeviceState& device = from.device().state();
  device.check(device.table().download(device.handle(), stream, overwrite(to), from.impl()->address(), to.byte_size()));
}

}  // namespace oribi::detail
