// Between a LayerCall and the plain lists of inputs that models keep.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "oribi/detail/model_access.hpp"

namespace oribi::detail {

std::vector<MaskedTensor> without_masks(TensorList tensors);
std::vector<Tensor> values_of(const std::vector<MaskedTensor>& tensors);

/// Takes those that have a keyword out of `inputs`, which has more entries than there are keywords.
template <class T>
std::map<std::string, std::vector<T>> take_arguments(const std::vector<std::string>& keywords, std::vector<T>& inputs) {
  std::map<std::string, std::vector<T>> arguments;
  const std::size_t first = inputs.size() - keywords.size();
  for (std::size_t i = 0; i < keywords.size(); ++i) arguments[keywords[i]].push_back(std::move(inputs[first + i]));
  inputs.resize(first);
  return arguments;
}

LayerCall make_call(const CallForm& form, std::vector<MaskedTensor> inputs, bool training);

/// Throws unless the layer takes an argument of this name.
void check_argument(const Layer& layer, const std::string& name, bool is_tensor);

/// Checks the call's arguments, and gives its inputs the masks in the one named "mask".
void settle_arguments(const Layer& layer, LayerCall& call);

}  // namespace oribi::detail
