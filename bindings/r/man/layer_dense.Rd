\name{layer_dense}
\alias{layer_dense}
\alias{layer_embedding}
\alias{layer_conv_1d}
\alias{layer_conv_2d}
\alias{layer_conv_2d_transpose}
\alias{layer_depthwise_conv_2d}
\alias{layer_separable_conv_2d}
\title{Dense, Convolution and Embedding Layers}
\description{
Images are \code{(sample, height, width, channels)}, and sequences \code{(sample, steps, channels)}. An embedding
looks up whole numbers from 0 to \code{input_dim - 1}.
}
\usage{
layer_dense(object, units, activation = NULL, use_bias = TRUE, ...)
layer_embedding(object, input_dim, output_dim, ...)
layer_conv_1d(object, filters, kernel_size, strides = 1, padding = "valid",
  dilation_rate = 1, groups = 1, activation = NULL, use_bias = TRUE, ...)
layer_conv_2d(object, filters, kernel_size, strides = 1, padding = "valid",
  dilation_rate = 1, groups = 1, activation = NULL, use_bias = TRUE, ...)
layer_conv_2d_transpose(object, filters, kernel_size, strides = 1,
  padding = "valid", output_padding = NULL, dilation_rate = 1,
  activation = NULL, use_bias = TRUE, ...)
layer_depthwise_conv_2d(object, kernel_size, strides = 1, padding = "valid",
  depth_multiplier = 1, dilation_rate = 1, activation = NULL, use_bias = TRUE,
  ...)
layer_separable_conv_2d(object, filters, kernel_size, strides = 1,
  padding = "valid", dilation_rate = 1, depth_multiplier = 1,
  activation = NULL, use_bias = TRUE, ...)
}
\arguments{
  \item{object}{The model to add the layer to. Leave it out to get the layer itself.}
  \item{units, filters, output_dim}{The last dimension of the output.}
  \item{input_dim}{The number of rows in the table.}
  \item{kernel_size, strides, dilation_rate, output_padding}{A number, or in two dimensions also \code{c(height,
    width)}.}
  \item{padding}{\code{"valid"} or \code{"same"}; in one dimension also \code{"causal"}.}
  \item{groups}{Splits the channels into groups with filters of their own.}
  \item{depth_multiplier}{The number of filters for each channel.}
  \item{activation}{A name; see \code{\link{layer_activation}}.}
  \item{use_bias}{Whether to add a bias.}
  \item{\dots}{\code{name}, \code{trainable}, \code{activity_regularizer} and, for a first layer, \code{input_shape}.
    Also an initializer and a regularizer for each weight, as in \code{kernel_initializer = "he_normal"} and
    \code{bias_regularizer = regularizer_l2()}. The weights are \code{kernel}, \code{bias}, \code{embeddings},
    \code{depthwise} and \code{pointwise}.}
}
\value{
The model, invisibly. Without \code{object}, a layer, which is a function that adds itself to a model.
}
\examples{
oribi_model_sequential(input_shape = c(8, 8, 3)) |>
  layer_conv_2d(4, 3, padding = "same", activation = "relu") |>
  layer_dense(2, kernel_regularizer = regularizer_l2()) |>
  print()
}
