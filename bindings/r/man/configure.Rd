\name{configure}
\alias{configure}
\alias{settings}
\alias{ignore_user_settings}
\alias{set_random_seed}
\title{Settings and the Seed}
\description{
Settings hold for the whole session. They start from the file \code{~/.oribirc} and the environment variable
\code{ORIBI_FLAGS}, unless \code{ignore_user_settings} shuts those out.
The seed fixes later initial weights, dropout and shuffling. It is 0 until it is set, and is not
that of \code{set.seed}.
}
\usage{
configure(...)
settings()
ignore_user_settings()
set_random_seed(seed)
}
\arguments{
  \item{\dots}{Named settings, or a list of them. If one is refused, none changes. Among them are \code{device}
    (\code{"auto"}, or a name from \code{\link{list_devices}}), \code{precision} (\code{"fp32"}, \code{"tf32"},
    \code{"bf16"}), \code{floatx}, \code{deterministic} and \code{threads}.}
  \item{seed}{A whole number.}
}
\value{
\code{settings} gives all of them as a named list. \code{configure} gives the earlier values of those it changed,
invisibly.
}
\examples{
before <- configure(threads = 1)
settings()$threads
configure(before)
}
