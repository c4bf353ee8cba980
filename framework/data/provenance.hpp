// A data set's signature on the tensors that it gives out, so that a model treats them as it would the data set.
#pragma once

#include "views.hpp"

namespace oribi::detail {

Sample with_provenance(Sample sample, const DatasetImpl& data);
Sample without_provenance(const Sample& sample);

/// What is known of a tensor that is to be an input. It allocates nothing.
const InputSignature& provenance_of(const Tensor& x);
/// Of the tensors in a batch.
Signature signature_of(const Sample& batch);

}  // namespace oribi::detail
