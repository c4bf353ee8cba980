#include "oribi/detail/builtin_layer.hpp"

#include "oribi/detail/text.hpp"

namespace oribi::detail {

Tensor BuiltinLayer::compute_mask(const LayerCall& call) const {
  for (const MaskedTensor& input : call.inputs) {
    if (input.mask.defined() && traits_->mask == MaskUse::refuses) fail("got a mask, which it does not implement");
  }
  return traits_->mask == MaskUse::keeps ? call.inputs.front().mask : Tensor();
}

}  // namespace oribi::detail
