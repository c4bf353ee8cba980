\name{oribi-package}
\alias{oribi-package}
\alias{oribi}
\title{A Small Deep-Learning Framework with the API of Keras}
\description{
Make a model with \code{\link{oribi_model_sequential}} and layers such as \code{\link{layer_dense}}. Then
\code{\link{compile}}, \code{\link{fit}}, \code{\link{evaluate}}, \code{\link{predict.oribi_model}} and
\code{\link{save_model}}. Names, defaults and arithmetic are those of Keras 3 and of the package keras3.
}
\details{
Arrays are in R's order, with a sample in each row and channels last: \code{x[sample, row, column, channel]}. They
may be double, integer, logical or raw, or data frames of such columns. Text is a character vector. Missing values
are refused.

Failures are conditions of the class \code{oribi_error}. Two have a further class: \code{oribi_out_of_memory_error},
and \code{oribi_unavailable_error} for a data set that cannot be had. Notices are messages. Training, evaluating,
predicting and downloading can be interrupted.
}
\examples{
model <- oribi_model_sequential(input_shape = 4) |>
  layer_dense(16, "relu") |>
  layer_dense(3, "softmax") |>
  compile(optimizer_adam(0.01), "sparse_categorical_crossentropy",
          metrics = "accuracy")
fit(model, iris[1:4], iris$Species, epochs = 30, verbose = 0)
table(predict(model, iris[1:4], type = "class"), iris$Species)
}
