#include "oribi/layers.hpp"

namespace oribi::detail {

void register_builtin_layers() {
  register_layer("Activation", Activation::from_config);
  register_layer("Add", Add::from_config);
  register_layer("Average", Average::from_config);
  register_layer("AveragePooling1D", AveragePooling1D::from_config);
  register_layer("AveragePooling2D", AveragePooling2D::from_config);
  register_layer("BatchNormalization", BatchNormalization::from_config);
  register_layer("CenterCrop", CenterCrop::from_config);
  register_layer("Concatenate", Concatenate::from_config);
  register_layer("Conv1D", Conv1D::from_config);
  register_layer("Conv2D", Conv2D::from_config);
  register_layer("Conv2DTranspose", Conv2DTranspose::from_config);
  register_layer("Cropping1D", Cropping1D::from_config);
  register_layer("Cropping2D", Cropping2D::from_config);
  register_layer("Dense", Dense::from_config);
  register_layer("DepthwiseConv2D", DepthwiseConv2D::from_config);
  register_layer("Dropout", Dropout::from_config);
  register_layer("ELU", ELU::from_config);
  register_layer("Embedding", Embedding::from_config);
  register_layer("Flatten", Flatten::from_config);
  register_layer("GaussianNoise", GaussianNoise::from_config);
  register_layer("GlobalAveragePooling1D", GlobalAveragePooling1D::from_config);
  register_layer("GlobalAveragePooling2D", GlobalAveragePooling2D::from_config);
  register_layer("GlobalMaxPooling1D", GlobalMaxPooling1D::from_config);
  register_layer("GlobalMaxPooling2D", GlobalMaxPooling2D::from_config);
  register_layer("Identity", Identity::from_config);
  register_layer("LayerNormalization", LayerNormalization::from_config);
  register_layer("LeakyReLU", LeakyReLU::from_config);
  register_layer("MaxPooling1D", MaxPooling1D::from_config);
  register_layer("MaxPooling2D", MaxPooling2D::from_config);
  register_layer("Maximum", Maximum::from_config);
  register_layer("Minimum", Minimum::from_config);
  register_layer("Multiply", Multiply::from_config);
  register_layer("Normalization", Normalization::from_config);
  register_layer("PReLU", PReLU::from_config);
  register_layer("Permute", Permute::from_config);
  register_layer("RandomContrast", RandomContrast::from_config);
  register_layer("RandomFlip", RandomFlip::from_config);
  register_layer("RandomRotation", RandomRotation::from_config);
  register_layer("RandomTranslation", RandomTranslation::from_config);
  register_layer("RandomZoom", RandomZoom::from_config);
  register_layer("ReLU", ReLU::from_config);
  register_layer("Rescaling", Rescaling::from_config);
  register_layer("Reshape", Reshape::from_config);
  register_layer("Resizing", Resizing::from_config);
  register_layer("SeparableConv2D", SeparableConv2D::from_config);
  register_layer("Softmax", Softmax::from_config);
  register_layer("SpatialDropout1D", SpatialDropout1D::from_config);
  register_layer("SpatialDropout2D", SpatialDropout2D::from_config);
  register_layer("Subtract", Subtract::from_config);
  register_layer("TextVectorization", TextVectorization::from_config);
  register_layer("UpSampling1D", UpSampling1D::from_config);
  register_layer("UpSampling2D", UpSampling2D::from_config);
  register_layer("ZeroPadding1D", ZeroPadding1D::from_config);
  register_layer("ZeroPadding2D", ZeroPadding2D::from_config);
}

}  // namespace oribi::detail
