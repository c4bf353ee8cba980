\name{layer_flatten}
\alias{layer_flatten}
\alias{layer_reshape}
\alias{layer_permute}
\alias{layer_identity}
\alias{layer_zero_padding_1d}
\alias{layer_zero_padding_2d}
\alias{layer_cropping_1d}
\alias{layer_cropping_2d}
\alias{layer_upsampling_1d}
\alias{layer_upsampling_2d}
\alias{layer_resizing}
\alias{layer_center_crop}
\title{Layers That Change a Sample's Shape}
\description{
As in Keras, and unlike \code{dim<-}, flattening and reshaping run through the last dimension first.
}
\usage{
layer_flatten(object, ...)
layer_reshape(object, target_shape, ...)
layer_permute(object, dims, ...)
layer_identity(object, ...)
layer_zero_padding_1d(object, padding = 1, ...)
layer_zero_padding_2d(object, padding = 1, ...)
layer_cropping_1d(object, cropping = 1, ...)
layer_cropping_2d(object, cropping = 0, ...)
layer_upsampling_1d(object, size = 2, ...)
layer_upsampling_2d(object, size = 2, interpolation = "nearest", ...)
layer_resizing(object, height, width, interpolation = "bilinear",
  crop_to_aspect_ratio = FALSE, pad_to_aspect_ratio = FALSE, fill_value = 0,
  antialias = FALSE, ...)
layer_center_crop(object, height, width, ...)
}
\arguments{
  \item{object}{The model to add the layer to. Leave it out to get the layer itself.}
  \item{target_shape}{The dimensions of one sample; one may be -1.}
  \item{dims}{The new order of a sample's dimensions, from 1.}
  \item{padding, cropping}{A number or \code{c(before, after)}. In two dimensions a number, \code{c(rows, columns)} or
    \code{list(c(top, bottom), c(left, right))}.}
  \item{size}{How often to repeat each step, row or column.}
  \item{height, width}{Of the output.}
  \item{interpolation}{\code{"nearest"}, \code{"bilinear"}, \code{"bicubic"}, \code{"lanczos3"}, \code{"lanczos5"} or
    \code{"area"}.}
  \item{crop_to_aspect_ratio, pad_to_aspect_ratio, fill_value}{Cut the middle out, or pad with that value, where
    resizing would stretch.}
  \item{antialias}{Whether to average over all the pixels that shrink into one.}
  \item{\dots}{\code{name}, \code{trainable}, \code{activity_regularizer} and, for a first layer, \code{input_shape}.}
}
\value{
The model, invisibly. Without \code{object}, a layer, which is a function that adds itself to a model.
}
\examples{
model <- oribi_model_sequential(4) |> layer_reshape(c(2, 2))
predict(model, rbind(1:4))[1, , ]
}
