// Keras's own files. Linking oribi::keras is enough for `load_model`, `save`, `load_weights` and `save_weights` to
// take them.
#pragma once

#include <cstdint>
#include <string_view>

#include "oribi/export.h"
#include "oribi/model.hpp"

namespace oribi::keras {

/// Runs by itself before `main`. Call it if you load a model earlier than that, or link without CMake or pkg-config.
ORIBI_KERAS_API void register_formats();

struct JsonOptions {
  std::int64_t max_parameters = std::int64_t{1} << 28;  ///< A larger model is refused before it is allocated.
};

/// A model with new weights, from the text of Keras's `model.to_json()` or the config.json of a .keras file.
ORIBI_KERAS_API Model model_from_json(std::string_view json, const JsonOptions& options = {});

}  // namespace oribi::keras
