#pragma once

#include <cstdint>

#include "lowering.hpp"
#include "simd/kernels.hpp"
#include "stage.hpp"

namespace oribi::cpu {

/// So many values stay in the first-level cache from one loop to the next.
inline constexpr Index cached_elements = 2048;

/// An epilogue in one run of its kernel. The kernel stores plain results in `data()`, then calls `finish` on each
/// stretch of them while it is still in cache. Or it applies `ending()` in registers, and calls `finish_late`.
template <class F>
class FusedOutput {
 public:
  FusedOutput(const Epilogue& epilogue, const Launch& launch) : FusedOutput(epilogue, Slice{.launch = &launch}) {}
  /// Positions then count from the slice's first sample.
  FusedOutput(const Epilogue& epilogue, const Slice& slice);

  F* data() const { return data_; }
  simd::Ending ending() const
    requires std::is_same_v<F, float>
  {
    return {bias_, epilogue_.relu};
  }
  /// These apply the stages, in place, to these flat positions.
  void finish(Range range) const;
  void finish_late(Range range) const;

 private:
  void add_bias(Range range) const;

  const Epilogue& epilogue_;
  Index origin_;  ///< The position of `data_` in the whole output.
  F* data_;
  const F* bias_;
  const std::int64_t* dropout_key_;
  const F* gate_;
};

extern template class FusedOutput<float>;
extern template class FusedOutput<double>;

inline bool has_late_stages(const Epilogue& epilogue) {
  return epilogue.dropout_key.buffer >= 0 || epilogue.gate.buffer >= 0;
}

/// Emits a stage whose first output passes through the epilogue, and adds that one's operands and name to it.
void emit(ProgramBuilder& builder, const Fusion& fusion, Stage stage);

}  // namespace oribi::cpu
