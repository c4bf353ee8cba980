// Any model for pictures, as the base of a new classifier.
#pragma once

#include "scaling.hpp"

namespace oribi::applications {

/// Of the pictures that the model takes: (height, width, channels), whatever its own order. Throws for other models.
Shape picture_shape(const Model& base);

/// Applies the base's layers to pictures in that order, without its head and its augmentation, and pools what has
/// places. The layers are not nested, so the new model's `get_layer` finds them.
Symbolic features_of(const Model& base, Symbolic pictures, Scaling scaling);

/// Whether its signature, or a layer at its start, shows what range of pixels it takes.
bool knows_its_range(const Model& base);

/// Freezes batch normalization, and if asked unfreezes all else.
void choose_what_trains(const Model& model, bool unfreezes);

}  // namespace oribi::applications
