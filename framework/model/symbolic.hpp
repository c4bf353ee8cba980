// The calls of layers that Symbolic values come from.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "oribi/detail/model_access.hpp"
#include "trace.hpp"

namespace oribi::detail {

struct ModelState;

struct SymbolicNode {
  SymbolicNode(AnyLayer called, std::vector<SymbolicValue> arguments, CallForm how, std::vector<TensorSpec> results);
  SymbolicNode(const SymbolicNode&) = delete;
  SymbolicNode& operator=(const SymbolicNode&) = delete;
  ~SymbolicNode();

  bool is_input() const { return inputs.empty(); }

  AnyLayer layer;
  std::vector<SymbolicValue> inputs;
  CallForm form;
  std::vector<TensorSpec> outputs;        ///< Of one sample.
  std::uint64_t number;                   ///< Later calls have higher ones.
  std::weak_ptr<const ModelState> model;  ///< The first one that has this Input as its first.
};

/// Of one sample.
std::vector<TensorSpec> sample_specs(const Symbolic& x);

/// Builds the layer on `device` and records a call of it. If that fails, the layer stays as it was.
Symbolic connect(const AnyLayer& layer, const Symbolic& x, const CallOptions& options, const Device& device);

}  // namespace oribi::detail
