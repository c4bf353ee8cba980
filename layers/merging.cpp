#include "oribi/layers/merging.hpp"

#include <algorithm>

#include "oribi/detail/text.hpp"
#include "oribi/ops.hpp"

namespace oribi {
namespace {

void check_batch_sizes(const std::vector<Tensor>& inputs) {
  for (const Tensor& input : inputs) {
    if (input.rank() == 0 || input.shape()[0] != inputs.front().shape()[0]) {
      detail::fail("needs inputs with one batch size, not shapes ", inputs.front().shape(), " and ", input.shape());
    }
  }
}

}  // namespace

std::vector<Tensor> detail::ElementwiseMerge::call_many(const std::vector<Tensor>& inputs, bool /*training*/) {
  check_batch_sizes(inputs);
  const int rank = std::ranges::max(inputs, {}, &Tensor::rank).rank();
  Tensor result;
  for (Tensor input : inputs) {
    while (input.rank() < rank) input = expand_dims(input, 1);
    result = result.defined() ? combine(result, input) : input;
  }
  return {result};
}

Tensor Add::combine(const Tensor& a, const Tensor& b) const { return a + b; }
Tensor Subtract::combine(const Tensor& a, const Tensor& b) const { return a - b; }
Tensor Multiply::combine(const Tensor& a, const Tensor& b) const { return a * b; }
Tensor Average::combine(const Tensor& a, const Tensor& b) const { return a + b; }
Tensor Maximum::combine(const Tensor& a, const Tensor& b) const { return maximum(a, b); }
Tensor Minimum::combine(const Tensor& a, const Tensor& b) const { return minimum(a, b); }

std::vector<Tensor> Subtract::call_many(const std::vector<Tensor>& inputs, bool training) {
  if (inputs.size() != 2) detail::fail("takes two inputs, but got ", inputs.size());
  return ElementwiseMerge::call_many(inputs, training);
}

std::vector<Tensor> Average::call_many(const std::vector<Tensor>& inputs, bool training) {
  return {ElementwiseMerge::call_many(inputs, training).front() / static_cast<double>(inputs.size())};
}

Concatenate Concatenate::from_config(const Config& config) {
  const std::int64_t axis = config.get("axis", -1).as_integer();
  if (axis < -Shape::max_rank || axis >= Shape::max_rank) detail::fail("Concatenate: there is no axis ", axis);
  return Concatenate({.axis = static_cast<int>(axis)});
}

std::vector<Tensor> Concatenate::call_many(const std::vector<Tensor>& inputs, bool /*training*/) {
  check_batch_sizes(inputs);
  if (axis_ == 0 || axis_ == -inputs.front().rank()) detail::fail("axis ", axis_, " is the batch axis");
  return {concatenate(inputs, axis_)};
}

}  // namespace oribi
