% Generated from layers/table/table.cpp by the target generate_layers. Do not edit.
\name{layer_spatial_dropout_2d}
\alias{layer_spatial_dropout_2d}
\title{The SpatialDropout2D Layer}
\description{
Dropout of whole channels of an image.
}
\usage{
layer_spatial_dropout_2d(object, rate, seed = NULL, ...)
}
\arguments{
  \item{object}{The model to add the layer to. Leave it out to get the layer itself.}
  \item{rate}{The share to drop.}
  \item{seed}{By default, one that the global seed determines.}
  \item{\dots}{\code{name}, \code{trainable}, \code{activity_regularizer} and, for a first layer, \code{input_shape}.}
}
\value{
The model, invisibly. Without \code{object}, a layer, which is a function that adds itself to a model.
}
\seealso{
\code{\link{oribi_model_sequential}}, \code{\link{adapt}}
}
