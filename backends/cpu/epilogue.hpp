#pragma once

#include <cstdint>

#include "lowering.hpp"

namespace oribi::cpu {

/// An epilogue in one run of its kernel. The kernel stores plain results in `data()`, then calls `finish` on each
/// stretch of them while it is still in cache.
template <class F>
class FusedOutput {
 public:
  FusedOutput(const Epilogue& epilogue, const Launch& launch);

  F* data() const { return data_; }
  /// Applies the stages, in place, to these flat positions.
  void finish(Range range) const;

 private:
  void add_bias(Range range) const;
  void finish_block(Range block) const;

  const Epilogue& epilogue_;
  F* data_;
  const F* bias_;
  const std::int64_t* dropout_key_;
  const F* gate_;
};

extern template class FusedOutput<float>;
extern template class FusedOutput<double>;

}  // namespace oribi::cpu
