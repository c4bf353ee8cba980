# A small convnet that sorts texts: film reviews by verdict or, offline, sayings by topic. Its vocabulary is saved with
# it, so the file reads raw text. Usage: Rscript text_classifier.R [FILE.safetensors]
library(oribi)

texts <- tryCatch(
  c(dataset_imdb(), name = "the IMDB reviews", length = 400),
  oribi_unavailable_error = function(error) {
    message(conditionMessage(error))
    c(dataset_fortunes(), name = "Debian's fortunes", length = 64)
  }
)
cat("Classifying", texts$name, "as", toString(levels(texts$train$y)), "\n")

words <- layer_text_vectorization(max_tokens = 10000, output_sequence_length = texts$length) |> adapt(texts$train$x)
model <- oribi_model_sequential() |>
  words() |>
  layer_embedding(length(get_vocabulary(words)), 64) |>
  layer_dropout(0.5) |>
  layer_conv_1d(128, 3, activation = "relu") |>
  layer_global_max_pooling_1d() |>
  layer_dropout(0.5) |>
  layer_dense(nlevels(texts$train$y), "softmax") |>
  compile(optimizer_adam(0.003), "sparse_categorical_crossentropy", metrics = "accuracy")
fit(model, texts$train$x, texts$train$y, batch_size = 32, epochs = 6, validation_data = texts$test)

file <- c(commandArgs(trailingOnly = TRUE), tempfile(fileext = ".safetensors"))[1]
save_model(model, file)
guesses <- predict(load_model(file), texts$test$x, type = "class")
cat(sprintf(
  "The reloaded model gets %.1f%% of the held-out texts right; the commonest class has %.1f%%.\n",
  100 * mean(guesses == texts$test$y), 100 * max(proportions(table(texts$test$y)))
))
