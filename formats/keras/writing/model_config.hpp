#pragma once

#include "oribi/model.hpp"

namespace oribi::keras::detail {

/// The config.json of a .keras file, without the compile settings. Throws, naming all that Keras could not load.
Config keras_config_of(const Model& model);

/// Keras refuses a slash, which its own older files have.
std::string keras_name(std::string name);

/// As Keras serializes an object of one of its public classes.
Config keras_object(const std::string& module, const std::string& keras_class, const Config& config);

}  // namespace oribi::keras::detail
