\name{layer_max_pooling_2d}
\alias{layer_max_pooling_1d}
\alias{layer_max_pooling_2d}
\alias{layer_average_pooling_1d}
\alias{layer_average_pooling_2d}
\alias{layer_global_max_pooling_1d}
\alias{layer_global_max_pooling_2d}
\alias{layer_global_average_pooling_1d}
\alias{layer_global_average_pooling_2d}
\title{Pooling Layers}
\description{
The largest or the mean value of each window or, in the global ones, of each whole channel.
}
\usage{
layer_max_pooling_1d(object, pool_size = 2, strides = NULL, padding = "valid",
  ...)
layer_max_pooling_2d(object, pool_size = 2, strides = NULL, padding = "valid",
  ...)
layer_average_pooling_1d(object, pool_size = 2, strides = NULL,
  padding = "valid", ...)
layer_average_pooling_2d(object, pool_size = 2, strides = NULL,
  padding = "valid", ...)
layer_global_max_pooling_1d(object, keepdims = FALSE, ...)
layer_global_max_pooling_2d(object, keepdims = FALSE, ...)
layer_global_average_pooling_1d(object, keepdims = FALSE, ...)
layer_global_average_pooling_2d(object, keepdims = FALSE, ...)
}
\arguments{
  \item{object}{The model to add the layer to. Leave it out to get the layer itself.}
  \item{pool_size, strides}{A number, or in two dimensions also \code{c(height, width)}. By default windows do not
    overlap.}
  \item{padding}{\code{"valid"} or \code{"same"}.}
  \item{keepdims}{Whether to keep the pooled dimensions, with length 1.}
  \item{\dots}{\code{name}, \code{trainable}, \code{activity_regularizer} and, for a first layer, \code{input_shape}.}
}
\value{
The model, invisibly. Without \code{object}, a layer, which is a function that adds itself to a model.
}
\examples{
model <- oribi_model_sequential(c(4, 1)) |> layer_max_pooling_1d(2)
predict(model, rbind(c(1, 5, 2, 3)))[, , 1]
}
