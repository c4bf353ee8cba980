\name{layer_dropout}
\alias{layer_dropout}
\alias{layer_spatial_dropout_1d}
\alias{layer_spatial_dropout_2d}
\alias{layer_gaussian_noise}
\alias{layer_random_flip}
\alias{layer_random_rotation}
\alias{layer_random_zoom}
\alias{layer_random_translation}
\alias{layer_random_contrast}
\title{Random Layers}
\description{
These change their input in training only.
}
\usage{
layer_dropout(object, rate, noise_shape = NULL, seed = NULL, ...)
layer_spatial_dropout_1d(object, rate, seed = NULL, ...)
layer_spatial_dropout_2d(object, rate, seed = NULL, ...)
layer_gaussian_noise(object, stddev, seed = NULL, ...)
layer_random_flip(object, mode = "horizontal_and_vertical", seed = NULL, ...)
layer_random_rotation(object, factor, fill_mode = "reflect",
  interpolation = "bilinear", seed = NULL, fill_value = 0, ...)
layer_random_zoom(object, height_factor, width_factor = NULL,
  fill_mode = "reflect", interpolation = "bilinear", seed = NULL,
  fill_value = 0, ...)
layer_random_translation(object, height_factor, width_factor,
  fill_mode = "reflect", interpolation = "bilinear", seed = NULL,
  fill_value = 0, ...)
layer_random_contrast(object, factor, value_range = c(0, 255), seed = NULL, ...)
}
\arguments{
  \item{object}{The model to add the layer to. Leave it out to get the layer itself.}
  \item{rate}{The share of values, or of whole channels, to drop.}
  \item{noise_shape}{The shape of the mask, with \code{NA} where it is the input's.}
  \item{stddev}{Of the noise.}
  \item{mode}{Or \code{"horizontal"} or \code{"vertical"}.}
  \item{factor, height_factor, width_factor}{A share of a full turn, of the size or of the contrast: a number for as
    much either way, or \code{c(lower, upper)}.}
  \item{fill_mode, fill_value}{\code{"reflect"}, \code{"nearest"}, \code{"wrap"}, or \code{"constant"} with that
    value.}
  \item{interpolation}{Or \code{"nearest"}.}
  \item{value_range}{Of the images.}
  \item{seed}{By default, one that \code{\link{set_random_seed}} determines.}
  \item{\dots}{\code{name}, \code{trainable}, \code{activity_regularizer} and, for a first layer, \code{input_shape}.}
}
\value{
The model, invisibly. Without \code{object}, a layer, which is a function that adds itself to a model.
}
\examples{
oribi_model_sequential(c(32, 32, 3)) |>
  layer_random_flip("horizontal") |>
  layer_dropout(0.2) |>
  print()
}
