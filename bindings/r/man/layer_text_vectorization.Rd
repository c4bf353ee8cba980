\name{layer_text_vectorization}
\alias{layer_text_vectorization}
\alias{get_vocabulary}
\title{Turn Text into Numbers}
\description{
As a model's first layer, it lets \code{\link{fit}} and \code{predict} take character vectors. Its vocabulary is
given or found by \code{\link{adapt}}, and is saved with the model.
}
\usage{
layer_text_vectorization(object, max_tokens = NULL,
  standardize = "lower_and_strip_punctuation", split = "whitespace",
  ngrams = NULL, output_mode = "int", output_sequence_length = NULL,
  pad_to_max_tokens = FALSE, vocabulary = NULL, idf_weights = NULL, ...)
get_vocabulary(object)
}
\arguments{
  \item{object}{The model to add the layer to. Leave it out to get the layer itself. For \code{get_vocabulary}, the
    layer.}
  \item{max_tokens}{The most tokens to keep, counting the one for unknown words and the padding.}
  \item{standardize}{Or \code{"lower"}, \code{"strip_punctuation"} or \code{NULL}.}
  \item{split}{Or \code{"character"} or \code{NULL}.}
  \item{ngrams}{The most words in a token, or a list of the widths wanted.}
  \item{output_mode}{Or \code{"multi_hot"}, \code{"count"} or \code{"tf_idf"}, which give one value for each token.}
  \item{output_sequence_length}{In \code{"int"} mode, the length to cut or pad to.}
  \item{pad_to_max_tokens}{In the other modes, whether to give \code{max_tokens} values.}
  \item{vocabulary, idf_weights}{In place of \code{adapt}.}
  \item{\dots}{\code{name}, \code{trainable}, \code{activity_regularizer} and, for a first layer, \code{input_shape}.}
}
\value{
The model, invisibly. Without \code{object}, a layer, which is a function that adds itself to a model. In the result
of \code{get_vocabulary}, token number \code{i} is entry \code{i + 1}.
}
\examples{
words <- layer_text_vectorization(output_sequence_length = 4) |>
  adapt(c("the cat sat", "the dog ran"))
get_vocabulary(words)
oribi_model_sequential() |> words() |> predict("The cat ran!")
}
