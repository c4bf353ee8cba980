// If these fail, an older file at the path stays whole.
#pragma once

#include <string>

#include "oribi/model.hpp"

namespace oribi::keras::detail {

void save_keras_model(const Model& model, const std::string& path);
void save_keras_weights(const Model& model, const std::string& path);

}  // namespace oribi::keras::detail
