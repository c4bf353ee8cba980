// From the bytes of a .keras or HDF5 file.
#pragma once

#include <string_view>

#include "oribi/model.hpp"

namespace oribi::keras::detail {

Model load_keras_model(std::string_view bytes);
void load_keras_weights(Model& model, std::string_view bytes);

}  // namespace oribi::keras::detail
