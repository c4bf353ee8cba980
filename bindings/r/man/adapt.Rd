\name{adapt}
\alias{adapt}
\alias{get_vocabulary}
\title{Fit a Preprocessing Layer to Data}
\description{
\code{adapt} finds the statistics of a \code{\link{layer_normalization}} or the vocabulary of a
\code{\link{layer_text_vectorization}}. As a model's first layer, the latter lets \code{\link{fit}} and \code{predict}
take character vectors.
}
\usage{
adapt(object, data)
get_vocabulary(object)
}
\arguments{
  \item{object}{Such a layer, before or after it joins a model.}
  \item{data}{Samples, or a data set.}
}
\value{
\code{adapt} gives the layer, invisibly. In the result of \code{get_vocabulary}, token number \code{i} is entry
\code{i + 1}.
}
\examples{
normalize <- layer_normalization() |> adapt(iris[1:4])
model <- oribi_model_sequential(4) |> normalize()
round(colMeans(predict(model, iris[1:4])), 3)

words <- layer_text_vectorization(output_sequence_length = 4) |>
  adapt(c("the cat sat", "the dog ran"))
get_vocabulary(words)
oribi_model_sequential() |> words() |> predict("The cat ran!")
}
