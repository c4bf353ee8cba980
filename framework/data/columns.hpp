// The tensors of a Sample, however many it has.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "oribi/dataset.hpp"

namespace oribi::detail {

struct Column {
  const char* kind;
  Tensor Sample::* first;
  std::vector<Tensor> Sample::* more;
  std::size_t index = 0;

  /// Undefined if the sample lacks it.
  Tensor in(const Sample& sample) const;
  /// Such as "x" or "y[1]".
  std::string name() const;
};

/// Those that are defined.
std::vector<Column> columns_of(const Sample& sample);

/// Changes each tensor that is defined, in the order of `columns_of`.
template <class Function>
Sample map_columns(Sample sample, const Function& change) {
  const auto change_all = [&](Tensor& first, std::vector<Tensor>& more) {
    if (first.defined()) first = change(first);
    for (Tensor& tensor : more) {
      if (tensor.defined()) tensor = change(tensor);
    }
  };
  change_all(sample.x, sample.more_x);
  change_all(sample.y, sample.more_y);
  change_all(sample.weight, sample.more_weights);
  return sample;
}

Sample sample_of(TensorList x, TensorList y, TensorList weights);

}  // namespace oribi::detail
