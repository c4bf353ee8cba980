// The operands of recurrence and attention by name, for the backends that claim those. What a node lacks is absent.
#pragma once

#include <cstdint>

#include "oribi/backend/ops.hpp"

namespace oribi::backend {

/// Of `recurrence` or `recurrence_grad`.
struct RecurrenceOperands {
  explicit RecurrenceOperands(const Node& node);

  /// Of one step's product with the recurrent kernel.
  std::int64_t width() const { return form.gates() * units; }
  /// The left factors of a sample in that product: one, or one for each gate.
  std::int64_t lefts() const {
    return dx.buffer < 0 && form.has_dropout == 0 && form.cell != Cell::gru ? 1 : form.gates();
  }
  double flops() const { return 2 * static_cast<double>(samples * steps) * static_cast<double>(units * width()); }

  Recurrence form;
  std::int64_t samples, steps, units;
  BufferView x, kernel, first_h, first_c, bias, mask, dropout;
  BufferView y, last_h, last_c, saved;
  BufferView dy, dlast_h, dlast_c;
  BufferView dx, dfirst_h, dfirst_c, dthird;
};

/// Whether the node is a recurrence or its gradient in float32, with activations that have names in CellActivation.
bool is_plain_recurrence(const Node& node);

/// Of `attention` or `attention_grad`.
struct AttentionOperands {
  explicit AttentionOperands(const Node& node);

  /// How far apart the mask's entries lie along an axis of the scores: 0 where it broadcasts.
  std::int64_t mask_step(int axis) const;

  Attention form;
  std::int64_t samples, queries, heads, width;
  std::int64_t keys, groups, value_width;
  double flops;
  BufferView q, k, v, mask, key;
  BufferView y, logsumexp;
  BufferView dy, dq, dk, dv;
};

/// Whether the node is an attention or its gradient, and not in float64.
bool is_plain_attention(const Node& node);

}  // namespace oribi::backend
