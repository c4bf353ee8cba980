\name{dataset_mnist}
\alias{dataset_mnist}
\alias{dataset_fashion_mnist}
\alias{dataset_cifar10}
\alias{dataset_cifar100}
\alias{dataset_imdb}
\alias{dataset_fortunes}
\title{Published Data Sets}
\description{
Each is looked for in the folder that the environment variable \code{ORIBI_DATA} names, then in the user's cache,
and is else downloaded to that cache. The fortunes, sayings by topic, come from Debian's package of that name
instead. If one cannot be had, the error has the class \code{oribi_unavailable_error}.
}
\usage{
dataset_mnist(directory = NULL, limit = NULL, test_limit = NULL, verbose = TRUE)
dataset_fashion_mnist(directory = NULL, limit = NULL, test_limit = NULL,
  verbose = TRUE)
dataset_cifar10(directory = NULL, limit = NULL, test_limit = NULL,
  verbose = TRUE)
dataset_cifar100(directory = NULL, limit = NULL, test_limit = NULL,
  verbose = TRUE)
dataset_imdb(directory = NULL, limit = NULL, test_limit = NULL, verbose = TRUE)
dataset_fortunes(directory = NULL, limit = NULL, test_limit = NULL,
  verbose = TRUE)
}
\arguments{
  \item{directory}{Read the folder with the data set's name in this one, and nothing else.}
  \item{limit, test_limit}{At most this many samples to train on, and to test on.}
  \item{verbose}{Whether to show a download's progress.}
}
\value{
\code{list(train = list(x, y), test = list(x, y))}, where \code{y} is a factor. \code{x} is text, or integers from 0
to 255 with the dimensions \code{c(n, 28, 28)} or, for CIFAR, \code{c(n, 32, 32, 3)}.
}
\examples{
\dontrun{
mnist <- dataset_mnist()
plot(as.raster(mnist$train$x[1, , ], max = 255))
}
}
