\name{plot.oribi_history}
\alias{plot.oribi_history}
\alias{print.oribi_history}
\alias{as.data.frame.oribi_history}
\title{The History of a Fit}
\description{
\code{\link{fit}} gives a list of \code{metrics}, such as \code{history$metrics$val_loss}, \code{epoch},
\code{seconds} (of training alone) and \code{learning_rate}. Each has a value for each finished epoch.
}
\usage{
\method{plot}{oribi_history}(x, y, metrics = NULL, ...)
\method{print}{oribi_history}(x, digits = 4, ...)
\method{as.data.frame}{oribi_history}(x, ...)
}
\arguments{
  \item{x}{A history.}
  \item{y}{Unused.}
  \item{metrics}{The results to plot, each in a panel with its validation curve. By default all.}
  \item{digits}{How many to print.}
  \item{\dots}{For \code{plot}, passed to \code{matplot}.}
}
\value{
\code{as.data.frame} gives the columns \code{epoch}, \code{value}, \code{metric} and \code{data}, which suit
ggplot2. The others give \code{x}, invisibly.
}
\examples{
model <- oribi_model_sequential(input_shape = 4) |>
  layer_dense(16, "relu") |>
  layer_dense(3, "softmax") |>
  compile(optimizer_adam(0.01), "sparse_categorical_crossentropy",
          metrics = "accuracy")
history <- fit(model, iris[1:4], iris$Species, epochs = 20, verbose = 0)
history
plot(history)
}
