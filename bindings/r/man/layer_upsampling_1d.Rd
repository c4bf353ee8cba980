% Generated from layers/table/table.cpp by the target generate_layers. Do not edit.
\name{layer_upsampling_1d}
\alias{layer_upsampling_1d}
\title{The UpSampling1D Layer}
\description{
Repeats each step.
}
\usage{
layer_upsampling_1d(object, size = 2, ...)
}
\arguments{
  \item{object}{The model to add the layer to. Leave it out to get the layer itself.}
  \item{size}{How many times as long the output is.}
  \item{\dots}{\code{name}, \code{trainable}, \code{activity_regularizer} and, for a first layer, \code{input_shape}.}
}
\value{
The model, invisibly. Without \code{object}, a layer, which is a function that adds itself to a model.
}
\seealso{
\code{\link{oribi_model_sequential}}, \code{\link{adapt}}
}
