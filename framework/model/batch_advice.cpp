#include "oribi/detail/batch_advice.hpp"

#include <algorithm>
#include <bit>

#include "device_state.hpp"
#include "model_state.hpp"
#include "oribi/detail/interruption.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::detail {
namespace {

struct Advice : OutOfMemoryError {
  Advice(const OutOfMemoryError& error, const std::string& advice)
      : OutOfMemoryError(cause_of(error) + advice), cause_length(cause_of(error).size()) {}

  static std::string cause_of(const OutOfMemoryError& error) {
    const auto* const earlier = dynamic_cast<const Advice*>(&error);
    return std::string(error.what()).substr(0, earlier != nullptr ? earlier->cause_length : std::string::npos);
  }

  std::size_t cause_length;
};

/// A trial compiles a plan, so those that have no chance are passed over.
std::int64_t next_batch_size(std::int64_t failed, const OutOfMemoryError& error) {
  const auto* const refusal = dynamic_cast<const AllocationError*>(&error);
  const double share = refusal != nullptr ? std::min(refusal->share_that_fits, 1.0) : 1;
  const auto most = std::max<std::int64_t>(static_cast<std::int64_t>(share * static_cast<double>(failed)), 1);
  return static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(std::min(most, failed - 1)));
}

}  // namespace

void fail_with_batch_advice(const OutOfMemoryError& error, std::int64_t batch_size,
                            const std::function<void(std::int64_t)>& trial,
                            const std::function<std::string(std::int64_t)>& remark) {
  for (std::int64_t size = next_batch_size(batch_size, error); size > 0;) {
    check_interruption();
    try {
      trial(size);
    } catch (const OutOfMemoryError& again) {
      size = next_batch_size(size, again);
      continue;
    }
    throw Advice(error,
                 text("; a batch size of ", size, " would fit in place of ", batch_size, remark ? remark(size) : ""));
  }
  throw Advice(error, "; not even a batch size of 1 would fit beside the model and its data");
}

void fail_with_batch_advice(const OutOfMemoryError& error, const Model& model, std::int64_t batch_size,
                            const std::function<void(std::int64_t)>& trial) {
  fail_with_batch_advice(error, batch_size, [&](std::int64_t size) {
    model.model_state().predictor.release_memory();
    const Tensor margin = memory_margin(model.device(), size);
    trial(size);
  });
}

Tensor memory_margin(const Device& device, std::int64_t batch_size) {
  if (batch_size == 1) return {};  // There is nothing smaller to name.
  MemoryPool& pool = device.state().pool();
  return empty({device.is_cpu() && pool.limit() == 0 ? 0 : pool.capacity() / 32}, DType::uint8, device);
}

}  // namespace oribi::detail
