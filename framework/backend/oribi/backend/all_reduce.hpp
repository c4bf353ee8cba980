#pragma once

#include "oribi/backend/ops.hpp"

namespace oribi::backend {

/// The attribute of op_begin_all_reduce and op_end_all_reduce.
struct AllReduceAttribute {
  const AllReduce* all_reduce = nullptr;
};

/// A plan may outlive it, and meet another at the same address, so read its fields only when a kernel runs.
inline const AllReduce* all_reduce_of(const Node& node) { return node.attributes.as<AllReduceAttribute>().all_reduce; }

}  // namespace oribi::backend
