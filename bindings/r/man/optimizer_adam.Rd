\name{optimizer_adam}
\alias{optimizer_adadelta}
\alias{optimizer_adagrad}
\alias{optimizer_adam}
\alias{optimizer_adam_w}
\alias{optimizer_rmsprop}
\alias{optimizer_sgd}
\title{Optimizers}
\description{
For \code{\link{compile}}, which checks their arguments. They compute what Keras's do.
}
\usage{
optimizer_adadelta(learning_rate = 0.001, rho = 0.95, epsilon = 1e-7, ...)
optimizer_adagrad(learning_rate = 0.001, initial_accumulator_value = 0.1,
  epsilon = 1e-7, ...)
optimizer_adam(learning_rate = 0.001, beta_1 = 0.9, beta_2 = 0.999,
  epsilon = 1e-7, amsgrad = FALSE, ...)
optimizer_adam_w(learning_rate = 0.001, weight_decay = 0.004, beta_1 = 0.9,
  beta_2 = 0.999, epsilon = 1e-7, amsgrad = FALSE, ...)
optimizer_rmsprop(learning_rate = 0.001, rho = 0.9, momentum = 0,
  epsilon = 1e-7, centered = FALSE, ...)
optimizer_sgd(learning_rate = 0.01, momentum = 0, nesterov = FALSE, ...)
}
\arguments{
  \item{learning_rate}{A number, or a schedule such as \code{\link{learning_rate_schedule_cosine_decay}}.}
  \item{rho, beta_1, beta_2}{How much of each moving mean a step keeps.}
  \item{epsilon}{Keeps a divisor from zero.}
  \item{initial_accumulator_value}{Where the sum of squares starts.}
  \item{amsgrad, centered, nesterov}{Whether to use that variant.}
  \item{weight_decay}{Shrinks the weights, in proportion to the learning rate.}
  \item{momentum}{From 0 to 1.}
  \item{\dots}{\code{weight_decay}, and one of \code{clipnorm}, \code{clipvalue} and \code{global_clipnorm}.}
}
\value{
A description of the optimizer.
}
\examples{
optimizer_sgd(0.1, momentum = 0.9, clipnorm = 1)
}
