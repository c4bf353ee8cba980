// Groups of ops that every backend wants to fuse.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "oribi/backend/abi.hpp"
#include "oribi/backend/program.hpp"

namespace oribi::backend {

/// Elementwise work that a kernel does on each result before it stores it. Each stage is optional; the order is fixed:
///   v += bias[index % bias.size()];  v = relu(v);  v = dropout(v, index);  v = gate[index] > 0 ? v * gate_scale : 0
/// where `index` is the flat position in `output`. An operand is absent when its buffer is -1.
struct Epilogue {
  Operand bias;
  bool relu = false;
  Operand dropout_key;
  double dropout_rate = 0;
  Operand gate;
  double gate_scale = 1;

  Operand output;  ///< Where the results go. Its size is that of the first node's output; its shape may differ.

  bool empty() const { return bias.buffer < 0 && !relu && dropout_key.buffer < 0 && gate.buffer < 0; }
  /// Such as "+bias+relu", for kernel names.
  std::string suffix() const;
  /// `inputs`, followed by the operands that the stages read.
  std::vector<Operand> reads_with(std::vector<Operand> inputs) const;
};

struct Fusion {
  Epilogue epilogue;
  const Node* place;  ///< Where to emit the fused kernel.
};

/// Claims the stages that follow `node`'s first output. A bias is only taken if it spans that output's last axis.
Fusion fuse_epilogue(ProgramBuilder& builder, const Node& node);

bool is_stage(const Node& node);
/// Whether it adds two arrays of one shape, in float32 or bfloat16.
bool adds_arrays(const Node& node);

/// If `node` is itself a stage, claims those that follow it. The chain's input is `node.inputs[0]`.
std::optional<Fusion> fuse_stages(ProgramBuilder& builder, const Node& node);

/// An unclaimed node that sums `dy` over all axes but the last (a bias gradient) and that may run at `place`; or null.
const Node* find_bias_gradient(const ProgramBuilder& builder, const Operand& dy, const Node& place);

}  // namespace oribi::backend
