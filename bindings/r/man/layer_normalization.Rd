\name{layer_normalization}
\alias{layer_rescaling}
\alias{layer_normalization}
\alias{layer_batch_normalization}
\alias{layer_layer_normalization}
\alias{adapt}
\title{Layers That Scale and Normalize}
\description{
\code{layer_rescaling} computes \code{x * scale + offset}. \code{layer_normalization} uses fixed statistics, which
are given or found by \code{adapt}. The other two use those of each batch, or of each sample.
}
\usage{
layer_rescaling(object, scale, offset = 0, ...)
layer_normalization(object, axis = -1, mean = NULL, variance = NULL,
  invert = FALSE, ...)
layer_batch_normalization(object, axis = -1, momentum = 0.99, epsilon = 0.001,
  center = TRUE, scale = TRUE, ...)
layer_layer_normalization(object, axis = -1, epsilon = 0.001, center = TRUE,
  scale = TRUE, ...)
adapt(object, data)
}
\arguments{
  \item{object}{The model to add the layer to. Leave it out to get the layer itself. For \code{adapt}, a layer from
    \code{layer_normalization} or \code{\link{layer_text_vectorization}}, before or after it joins a model.}
  \item{scale}{For rescaling, a number or one for each channel. Otherwise, whether to learn a factor.}
  \item{offset, mean, variance}{A number, or one for each channel.}
  \item{axis}{Counted from 1, which is that of the samples, or from the end with -1.}
  \item{invert}{Whether to undo the normalization.}
  \item{momentum}{Of the moving mean and variance.}
  \item{epsilon}{Is added to the variance.}
  \item{center}{Whether to learn an offset.}
  \item{data}{Samples, or a data set.}
  \item{\dots}{\code{name}, \code{trainable}, \code{activity_regularizer} and, for a first layer, \code{input_shape}.
    Also initializers and regularizers for \code{beta} and \code{gamma}.}
}
\value{
The model, invisibly. Without \code{object}, a layer, which is a function that adds itself to a model. \code{adapt}
gives the layer, invisibly.
}
\examples{
normalize <- layer_normalization() |> adapt(iris[1:4])
model <- oribi_model_sequential(4) |> normalize()
round(colMeans(predict(model, iris[1:4])), 3)
}
