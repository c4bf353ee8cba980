// Functional models that the tests share. tests/fixtures/keras/functional.py has the same ones in Keras.
#pragma once

#include <string>

#include "training/models.hpp"

namespace oribi::testing {

/// Three inputs and two outputs, with shared, nested and frozen parts. Compiled, with the weights that Keras had.
Model tangle(bool run_eagerly = false);
/// Eleven samples for it, with sample weights for each output.
Dataset tangle_data();
/// Takes images of any even size. Compiled likewise.
Model hourglass();

const TensorFile& keras_graph_results();
Tensor keras_graph_result(const std::string& key);

}  // namespace oribi::testing
