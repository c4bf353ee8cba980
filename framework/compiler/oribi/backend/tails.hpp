// What a GPU's kernel does to its results on their way to memory: an epilogue, with max pools on either side.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "oribi/backend/ops.hpp"
#include "oribi/backend/patterns.hpp"

namespace oribi::backend {

/// The sum of `count` arrays that lie `stride` values apart, from the start of `values` on.
struct Parts {
  Operand values;
  std::int64_t count = 1;
  std::int64_t stride = 0;
};

/// The gradient of a max pool whose windows neither overlap nor leave gaps: each value goes to its window's winner.
struct Unpool {
  Operand winner;  ///< Absent if there is no such step.
  Operand output;
  Window window;
};

struct Tail {
  Epilogue stages;
  Unpool unpool{};

  /// No work: results go straight to `output`.
  static Tail plain(const Operand& output) {
    Tail tail;
    tail.stages.output = output;
    return tail;
  }

  bool unpools() const { return unpool.winner.buffer >= 0; }
  bool empty() const { return stages.empty() && !unpools(); }
  const Operand& output() const { return unpools() ? unpool.output : stages.output; }
  std::string suffix() const { return stages.suffix() + (unpools() ? "+max_pool_grad" : ""); }
  std::vector<Operand> reads_with(std::vector<Operand> inputs) const {
    inputs.push_back(unpool.winner);
    return stages.reads_with(std::move(inputs));
  }
};

struct FusedTail {
  Tail tail;
  const Node* place;
};
/// Extends a chain of stages by the pool gradient that follows it, if that can be a tail.
FusedTail with_unpool(ProgramBuilder& builder, const Fusion& fusion);

/// Whether a max pool or its gradient has 2x2 windows, strides of 2 and no padding.
bool halves_images(const Node& node);
/// Such a pool, if it is all that reads the result of `first` and its bias, and they can wait for the stages after it.
const Node* fusable_pool(const ProgramBuilder& builder, const Node& first, const Fusion& bias);

}  // namespace oribi::backend
