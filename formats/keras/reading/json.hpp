#pragma once

#include <string_view>

#include "oribi/config.hpp"

namespace oribi::keras::detail {

/// JSON as Python writes it, with NaN and Infinity. The tuples and arrays that Keras wraps in objects become plain
/// arrays.
Config parse_keras_json(std::string_view json);

}  // namespace oribi::keras::detail
