# A small convnet that reads handwritten digits.
library(oribi)

mnist <- dataset_mnist()
model <- oribi_model_sequential(input_shape = c(28, 28, 1)) |> layer_rescaling(1 / 255) |>
  layer_conv_2d(32, 3, activation = "relu") |> layer_conv_2d(32, 3, activation = "relu") |>
  layer_max_pooling_2d(2) |> layer_dropout(0.25) |> layer_flatten() |>
  layer_dense(128, "relu") |> layer_dropout(0.5) |> layer_dense(10, "softmax") |>
  compile(optimizer_adadelta(1, epsilon = 1e-8), "sparse_categorical_crossentropy", metrics = "accuracy")
history <- fit(model, mnist$train$x, mnist$train$y, batch_size = 128, epochs = 12, validation_data = mnist$test)
