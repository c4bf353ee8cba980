\name{loss_huber}
\alias{loss_binary_crossentropy}
\alias{loss_categorical_crossentropy}
\alias{loss_sparse_categorical_crossentropy}
\alias{loss_huber}
\alias{loss_mean_absolute_error}
\alias{loss_mean_squared_error}
\alias{metric_binary_accuracy}
\alias{metric_top_k_categorical_accuracy}
\alias{metric_sparse_top_k_categorical_accuracy}
\alias{regularizer_l1}
\alias{regularizer_l2}
\alias{regularizer_l1_l2}
\title{Losses, Metrics and Regularizers}
\description{
Losses and metrics with options, for \code{\link{compile}}, and penalties for layers. More losses go by name alone,
and serve as metrics too: \code{"mape"}, \code{"msle"}, \code{"log_cosh"} and \code{"kl_divergence"}.
}
\usage{
loss_binary_crossentropy(from_logits = FALSE, label_smoothing = 0)
loss_categorical_crossentropy(from_logits = FALSE, label_smoothing = 0)
loss_sparse_categorical_crossentropy(from_logits = FALSE, label_smoothing = 0)
loss_huber(delta = 1)
loss_mean_absolute_error()
loss_mean_squared_error()
metric_binary_accuracy(threshold = 0.5, name = "binary_accuracy")
metric_top_k_categorical_accuracy(k = 5, name = "top_k_categorical_accuracy")
metric_sparse_top_k_categorical_accuracy(k = 5,
  name = "sparse_top_k_categorical_accuracy")
regularizer_l1(l1 = 0.01)
regularizer_l2(l2 = 0.01)
regularizer_l1_l2(l1 = 0, l2 = 0)
}
\arguments{
  \item{from_logits}{Whether the model's outputs come before a softmax or sigmoid.}
  \item{label_smoothing}{The share of each target to spread over all classes.}
  \item{delta}{Where the loss turns from squared to linear.}
  \item{threshold}{Above it, an output counts as 1.}
  \item{k}{How many of the best guesses count.}
  \item{name}{The result's name in the history.}
  \item{l1, l2}{Factors for the sum of the absolute weights, and of their squares.}
}
\value{
A description of the loss, metric or regularizer.
}
\examples{
loss_sparse_categorical_crossentropy(from_logits = TRUE)
}
