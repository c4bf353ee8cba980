#include <algorithm>

#include "oribi/layers.hpp"
#include "shared_steps.hpp"

namespace oribi {
namespace {

void check_batch_sizes(const std::vector<Tensor>& inputs) {
  for (const Tensor& input : inputs) {
    if (input.rank() == 0 || input.shape()[0] != inputs.front().shape()[0]) {
      detail::fail("needs inputs with one batch size, not shapes ", inputs.front().shape(), " and ", input.shape());
    }
  }
}

/// Value by value. Samples broadcast: an input with fewer axes gains them after the batch's.
Tensor merged(const std::vector<Tensor>& inputs, Tensor (*combine)(const Operand&, const Operand&)) {
  check_batch_sizes(inputs);
  const int rank = std::ranges::max(inputs, {}, &Tensor::rank).rank();
  Tensor result;
  for (Tensor input : inputs) {
    while (input.rank() < rank) input = expand_dims(input, 1);
    result = result.defined() ? combine(result, input) : input;
  }
  return result;
}

}  // namespace

std::vector<Tensor> Add::call_many(const std::vector<Tensor>& inputs, bool /*training*/) {
  return {merged(inputs, operator+)};
}

std::vector<Tensor> Subtract::call_many(const std::vector<Tensor>& inputs, bool /*training*/) {
  if (inputs.size() != 2) detail::fail("takes two inputs, but got ", inputs.size());
  return {merged(inputs, operator-)};
}

std::vector<Tensor> Multiply::call_many(const std::vector<Tensor>& inputs, bool /*training*/) {
  return {merged(inputs, operator*)};
}

std::vector<Tensor> Average::call_many(const std::vector<Tensor>& inputs, bool /*training*/) {
  return {merged(inputs, operator+) / static_cast<double>(inputs.size())};
}

std::vector<Tensor> Maximum::call_many(const std::vector<Tensor>& inputs, bool /*training*/) {
  return {merged(inputs, maximum)};
}

std::vector<Tensor> Minimum::call_many(const std::vector<Tensor>& inputs, bool /*training*/) {
  return {merged(inputs, minimum)};
}

std::vector<Tensor> Concatenate::call_many(const std::vector<Tensor>& inputs, bool /*training*/) {
  check_batch_sizes(inputs);
  return {concatenate(inputs, detail::sample_axes(options_.axis, inputs.front().shape()).front())};
}

}  // namespace oribi
