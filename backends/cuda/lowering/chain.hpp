// Chains: kernels that each take one picture through several layers, with its activations in shared memory.
//
// A small convolution is first emitted as a stage, which cannot run. `form_chains` then joins neighbouring stages.
#pragma once

#include <optional>
#include <vector>

#include "convolution.hpp"
#include "kernels/chain_forms.hpp"
#include "oribi/backend/fuser.hpp"

namespace oribi::cuda {

class Lowering;

inline constexpr int chain_workers = 12, chain_loaders = 8;  ///< Warps.

struct Stage {
  std::optional<Convolution> conv{};  ///< Without it, the epilogue is a map by itself.
  Expression epilogue{};
  std::string scope{};
  int width = 1;  ///< Of the epilogue's packs.
  StageForm form{};
  BufferView bias{}, pool_argmax{};
  BufferView parts{};  ///< Of a filter gradient, or of the epilogue's totals.

  bool sums_pixels() const { return conv && conv->pass == Pass::grad_filter; }
  /// The arrays that it reads from boxes: that of `form.source`, and then any of `form.gradient`.
  std::vector<BufferView> boxed() const;
  /// Whether its tiles leave sums in shared memory, to be added up after a barrier.
  bool has_scratch() const { return form.totals > 0 || form.groups > 1; }
};

/// Stages in running order, with a barrier between phases.
struct Chain {
  struct Member {
    Stage stage;
    int phase;
    std::vector<std::size_t> boxes{};  ///< For each of `stage.boxed()`.
  };
  struct Box {
    BufferView array;
    PictureBox form;
    int first_phase, last_phase;
    std::optional<std::size_t> producer{};  ///< The member that stores into it; otherwise it is loaded.
  };

  std::int64_t pictures = 0;
  std::vector<Member> members{};
  std::vector<Box> boxes{};
  std::int64_t shared_bytes = 0;

  /// Adds the stage, in a new phase if it reads what the last one stores. It fails if they do not fit together.
  bool add(const Stage& stage, int phase);
};

/// How many blocks share each picture, so that all fill the card; 0 if the batch is too small or too large for that.
int blocks_for_picture(std::int64_t pictures);

/// Whether most of the graph's convolutions are small enough to be stages.
bool suits_chains(const ProgramBuilder& builder);
/// For such a convolution, or for the gradient of a pool between one and a dense layer.
std::optional<Claim> claim_stage(Lowering& lowering, const Node& node);
/// Replaces the stages among the kernels.
void form_chains(Lowering& lowering);
/// `is_kept` says for each box whether its array must be stored in global memory too. Kernels that pack filters for the
/// chain are emitted.
Kernel kernel_of(Lowering& lowering, const Chain& chain, const std::vector<bool>& is_kept);

}  // namespace oribi::cuda
