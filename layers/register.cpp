#include "oribi/layers.hpp"

namespace oribi::detail {

void register_builtin_layers() {
  register_layer("Activation", Activation::from_config);
  register_layer("AveragePooling2D", AveragePooling2D::from_config);
  register_layer("BatchNormalization", BatchNormalization::from_config);
  register_layer("Conv2D", Conv2D::from_config);
  register_layer("Dense", Dense::from_config);
  register_layer("Dropout", Dropout::from_config);
  register_layer("Flatten", Flatten::from_config);
  register_layer("GlobalAveragePooling2D", GlobalAveragePooling2D::from_config);
  register_layer("GlobalMaxPooling2D", GlobalMaxPooling2D::from_config);
  register_layer("MaxPooling2D", MaxPooling2D::from_config);
  register_layer("Rescaling", Rescaling::from_config);
}

}  // namespace oribi::detail
