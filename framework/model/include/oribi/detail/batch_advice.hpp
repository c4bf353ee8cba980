// Finds a batch size that fits, once memory has run out.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>

#include "oribi/error.hpp"
#include "oribi/model.hpp"

namespace oribi::detail {

/// Throws `error` again, naming the greatest power of two below `batch_size` for which `trial` has enough memory.
/// A trial takes all that a run would hold at once, and a `memory_margin`. `remark` is what else to say of a size.
[[noreturn]] void fail_with_batch_advice(const OutOfMemoryError& error, std::int64_t batch_size,
                                         const std::function<void(std::int64_t batch_size)>& trial,
                                         const std::function<std::string(std::int64_t batch_size)>& remark = {});

/// For work that predicts with the model, among other things. A trial starts without the model's plans, and has the
/// margin taken for it. Advice that a part of the work gave for itself is replaced.
[[noreturn]] void fail_with_batch_advice(const OutOfMemoryError& error, const Model& model, std::int64_t batch_size,
                                         const std::function<void(std::int64_t batch_size)>& trial);

/// How many of all samples a trial should take: those read ahead or under way, and the last, short batch.
inline std::int64_t samples_for_trial(std::int64_t samples, std::int64_t batch_size) {
  return std::min(samples, (4 * batch_size) + (samples % batch_size));
}

/// Stands for what only a real run takes, such as a driver's memory for kernels and graphs.
Tensor memory_margin(const Device& device, std::int64_t batch_size);

}  // namespace oribi::detail
