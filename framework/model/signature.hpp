// What a model knows of its data: its own signature, or else what the trained layers inside it remember.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "oribi/detail/matched_data.hpp"
#include "oribi/detail/mutex.hpp"

namespace oribi::detail {

struct SignatureState {
  Signature current;
  bool owns_inputs = false;   ///< It was fitted, loaded or told. Otherwise it follows its layers.
  bool owns_outputs = false;  ///< Likewise, for the classes and the target's columns.
  std::string conflict;       ///< Why those layers cannot all get their data.

  LongMutex mutex;  ///< Held while it follows them, and while they are built.
  std::atomic<std::uint64_t> followed_at{0};
};

/// Sets it, and has the layers that are being trained remember it.
void learn_signature(const Model& model, const Signature& signature);
/// A new model that is a part of another one, from its inputs on, takes over what that knows of them.
void take_signature_of_whole(const Model& part, const Symbolic& inputs);

/// Whether `matched_to` may have something to do for this batch or sample. It allocates nothing.
bool needs_matching(const Model& model, TensorList x);

}  // namespace oribi::detail
