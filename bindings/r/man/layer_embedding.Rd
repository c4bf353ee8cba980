% Generated from layers/table/table.cpp by the target generate_layers. Do not edit.
\name{layer_embedding}
\alias{layer_embedding}
\title{The Embedding Layer}
\description{
Turns each whole number from 0 to \code{input_dim - 1} into a learned vector. A fraction is cut off, as in Keras. A
number outside that range is an error in a model's data; one that a recorded model computes for itself gives NaN.
}
\usage{
layer_embedding(object, input_dim, output_dim, mask_zero = FALSE, ...,
  embeddings_initializer = "random_uniform", embeddings_regularizer = NULL,
  embeddings_constraint = NULL)
}
\arguments{
  \item{object}{A sequential model, or symbolic tensors. Leave it out to get the layer itself.}
  \item{input_dim}{The number of vectors.}
  \item{output_dim}{The length of each vector.}
  \item{embeddings_initializer}{Makes that weight's first values.}
  \item{embeddings_regularizer}{A penalty on that weight.}
  \item{embeddings_constraint}{Bounds that weight after each update.}
  \item{mask_zero}{Whether the number 0 is padding, which later layers skip.}
  \item{\dots}{\code{name}, \code{trainable}, \code{activity_regularizer} and, for a first layer, \code{input_shape}.}
}
\value{
The model, invisibly, or the layer's symbolic outputs. Without \code{object}, a layer, which is a function of one.
}
\seealso{
\code{\link{oribi_model_sequential}}, \code{\link{oribi_model}}, \code{\link{adapt}}
}
