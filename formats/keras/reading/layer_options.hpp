#pragma once

#include "reading/blueprint.hpp"

namespace oribi::keras::detail {

/// Whether an entry's class is Keras's own, and not a user's that may have the same name.
bool is_keras_class(const Config& entry);

/// Fills in the `steps` of a layer that is not a model, from Keras's class or from one that the user has registered.
/// Throws, giving every reason, if there is no faithful layer for it.
void make_steps(const Config& entry, KerasVersion version, Blueprint& layer, Findings& findings);

/// The layer that the user has registered under this one's name or its class's. False if there is none.
bool make_users_layer(const Config& entry, Blueprint& layer);

/// For a layer whose `steps` are made.
void read_activity_regularizer(const Config& config, KerasVersion version, Blueprint& layer, Findings& findings);

/// Fills in the shape and type of an InputLayer.
void read_input_layer(const Config& config, Blueprint& layer);

/// Without the batch axis, if the config has it under either of its names.
std::optional<Shape> declared_input_shape(const Config& config);
Shape sample_shape(const Config& batch_shape);

}  // namespace oribi::keras::detail
