\name{layer_activation}
\alias{layer_activation}
\alias{layer_activation_relu}
\alias{layer_activation_leaky_relu}
\alias{layer_activation_elu}
\alias{layer_activation_parametric_relu}
\alias{layer_activation_softmax}
\title{Activation Layers}
\description{
Apply a function to each value or, for softmax, along an axis.
}
\usage{
layer_activation(object, activation, ...)
layer_activation_relu(object, max_value = NULL, negative_slope = 0,
  threshold = 0, ...)
layer_activation_leaky_relu(object, negative_slope = 0.3, ...)
layer_activation_elu(object, alpha = 1, ...)
layer_activation_parametric_relu(object, shared_axes = NULL, ...)
layer_activation_softmax(object, axis = -1, ...)
}
\arguments{
  \item{object}{The model to add the layer to. Leave it out to get the layer itself.}
  \item{activation}{One of Keras's names, such as \code{"relu"}, \code{"gelu"}, \code{"sigmoid"}, \code{"softmax"} or
    \code{"tanh"}. The error for an unknown one lists them all.}
  \item{max_value, threshold}{Where the slope of 1 ends, and where it starts.}
  \item{negative_slope}{The slope below that.}
  \item{alpha}{The scale of the negative part.}
  \item{shared_axes}{The dimensions of a sample, from 1, that share their learnt slopes.}
  \item{axis}{Counted from 1, which is that of the samples, or from the end with -1.}
  \item{\dots}{\code{name}, \code{trainable}, \code{activity_regularizer} and, for a first layer, \code{input_shape}.}
}
\value{
The model, invisibly. Without \code{object}, a layer, which is a function that adds itself to a model.
}
\examples{
model <- oribi_model_sequential(3) |> layer_activation_relu(max_value = 6)
predict(model, c(-1, 2, 9))
}
