% Generated from layers/table/table.cpp by the target generate_layers. Do not edit.
\name{layer_random_flip}
\alias{layer_random_flip}
\title{The RandomFlip Layer}
\description{
In training, mirrors half of the images.
}
\usage{
layer_random_flip(object, mode = "horizontal_and_vertical", seed = NULL, ...)
}
\arguments{
  \item{object}{The model to add the layer to. Leave it out to get the layer itself.}
  \item{mode}{The directions. One of \code{"horizontal"}, \code{"vertical"}, \code{"horizontal_and_vertical"}.}
  \item{seed}{By default, one that the global seed determines.}
  \item{\dots}{\code{name}, \code{trainable}, \code{activity_regularizer} and, for a first layer, \code{input_shape}.}
}
\value{
The model, invisibly. Without \code{object}, a layer, which is a function that adds itself to a model.
}
\seealso{
\code{\link{oribi_model_sequential}}, \code{\link{adapt}}
}
