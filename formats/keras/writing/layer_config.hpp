#pragma once

#include "oribi/layer.hpp"

namespace oribi::keras::detail {

/// A layer's options as Keras's class takes them, without those that change nothing, since an older Keras 3 may not
/// know them. Throws the reason if Keras could not make the same layer.
Config keras_options_of(const Layer& layer);

}  // namespace oribi::keras::detail
