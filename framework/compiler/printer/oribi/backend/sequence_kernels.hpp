// Recurrence and attention for GPUs, in the source that printer.hpp describes. The numbers of samples and steps are
// arguments, so a new length compiles nothing.
#pragma once

#include <optional>
#include <string>

#include "oribi/backend/printer.hpp"
#include "oribi/backend/sequences.hpp"

namespace oribi::backend {

/// Whether `lower_sequence_op` takes the node, on any device with 32 KiB of shared memory.
bool has_sequence_kernel(const Node& node);

/// Who multiplies by a recurrent kernel. Some neighbouring blocks take a few samples, and each has some of their units.
struct RecurrentProduct {
  std::string type;  ///< A C++ class of the backend's, which is used as printer/recurrence.cpp shows.
  std::int64_t blocks, own_units, samples;
  std::int64_t shared_bytes;
};

struct SequenceTarget {
  Dialect dialect;
  std::int64_t shared_bytes = 0;  ///< The most that a block may have.
  std::int64_t held_values = 0;   ///< How many a thread may keep in its registers.
  std::function<BufferView(Type, std::int64_t)> scratch;
  std::function<void(const Expression&)> lower;
  std::function<void(const std::string& name, const Source&, double flops)> emit;
  std::optional<RecurrentProduct> product{};  ///< Without one, a block has all units and uses plain arithmetic.
};

void lower_sequence_op(const Node& node, const SequenceTarget& target);

}  // namespace oribi::backend
