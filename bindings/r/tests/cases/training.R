test("callbacks and the history", {
  model <- new_line(0, optimizer_sgd(0.25))
  seen <- NULL
  messages <- capture.output(type = "message", {
    history <- fit(model, 1, 1, epochs = 9, verbose = 0, validation_data = list(1, 0.5), callbacks = list(
      callback_early_stopping(patience = 2, restore_best_weights = TRUE, verbose = 1),
      callback_csv_logger(file.path(folder, "log.csv")),
      callback_model_checkpoint(file.path(folder, "{epoch}.safetensors"), save_best_only = TRUE),
      callback_reduce_lr_on_plateau(factor = 0.5, patience = 1),
      callback_terminate_on_nan(),
      callback_lambda(function(epoch, logs) seen[epoch] <<- logs$loss)
    ))
  })
  close_to(history$metrics, list(loss = c(1, 0.25, 0.0625), val_loss = c(0, 0.25, 0.3125)^2))
  close_to(list(history$epoch, history$learning_rate, seen), list(1:3, c(0.25, 0.25, 0.125), history$metrics$loss))
  stopifnot(get_weights(model)[[1]] == 0.5, dir(folder) == c("1.safetensors", "log.csv"), length(messages) > 0)
  close_to(subset(as.data.frame(history), data == "validation" & metric == "loss")$value, history$metrics$val_loss)
  stopifnot(grepl("After epoch 3", capture.output(history)[1]))
  grDevices::pdf(file.path(folder, "plot.pdf"), compress = FALSE, useKerning = FALSE)
  plot(history)
  grDevices::dev.off()
  stopifnot(length(grepRaw("(validation)", readBin(file.path(folder, "plot.pdf"), "raw", 1e6), fixed = TRUE)) == 1)
})

test("a callback stops training or raises, and progress goes through R", {
  model <- new_line()
  stop_at_2 <- callback_lambda(function(epoch, logs) model$stop_training <- epoch == 2)
  printed <- capture.output(fit(model, 1, 0, epochs = 9, callbacks = stop_at_2))
  stopifnot(length(printed) == 3, grepl("^Epoch 2/9.*loss: 0.96", printed[3]))
  failing <- callback_lambda(function(epoch, logs) predict(model, matrix(1, 2, 3)))
  refused(fit(model, 1, 0, epochs = 9, initial_epoch = 4, verbose = 0, callbacks = failing), "(None, 3)")
  close_to(model$history$epoch, 4)
})

test("evaluate weighs samples and classes", {
  x <- c(1, 1, 4)
  y <- factor(c("no", "no", "yes"))
  close_to(evaluate(new_line(metrics = "mae"), x, y, sample_weight = c(3, 0, 0)), list(loss = 1, mae = 5 / 3))
  for (weights in list(c(yes = 2), list("1" = 2), 1:2)) {
    close_to(fit(new_line(), x, y, verbose = 0, class_weight = weights)$metrics$loss, 20 / 3)
  }
  model <- new_line(loss = loss_huber(2), metrics = metric_binary_accuracy(2, "right"))
  close_to(evaluate(model, x[-1], y[-1]), list(loss = (0.5 + 4) / 2, right = 1))
})

test("a factor's levels are the classes, and are matched by name", {
  model <- oribi_model_sequential() |> layer_dense(3, "softmax")
  compile(model, optimizer_adam(0.1), "sparse_categorical_crossentropy", "accuracy")
  reversed <- factor(iris$Species, rev(levels(iris$Species)))
  history <- fit(model, iris[1:4], iris$Species, epochs = 30, verbose = 0, validation_data = list(iris[1:4], reversed))
  right <- mean(predict(model, iris[1:4], type = "class") == iris$Species)
  stopifnot(right > 0.9, colnames(predict(model, iris[1:4])) == levels(iris$Species))
  close_to(history$metrics$val_accuracy[30], right)
  close_to(evaluate(model, iris[150:1, 1:4], as.character(iris$Species[150:1]))$accuracy, right)
  refused(evaluate(model, iris[1, 1:4], "rose"), "rose")
  fit(model, iris[1:4], reversed, verbose = 0)
  stopifnot(model$class_names == levels(iris$Species))
})

test("one score picks between two classes, as a logit or as a probability", {
  expected <- factor(c(0, 1))
  close_to(predict(new_line(), c(-0.2, 0.2), type = "class"), expected)
  model <- new_line() |> layer_activation("sigmoid") |> layer_flatten()
  close_to(predict(model, c(-0.2, 0.2), type = "class"), expected)
  refused(predict(oribi_model_sequential(layers = list(model)), 1, type = "class"), "threshold")
})

test("the generics of the package generics work, and are not hidden", {
  if (!requireNamespace("generics", quietly = TRUE)) return(cat("SKIPPED: the package generics\n"))
  model <- generics::compile(new_line(), optimizer_sgd(0.25), "mse")
  generics::fit(model, 1, 0, verbose = 0)
  close_to(generics::evaluate(model, 1, 0)$loss, 0.25)
  registerS3method("fit", "foreign", function(object, ...) "theirs", asNamespace("generics"))
  stopifnot(fit(structure(1, class = "foreign")) == "theirs")
})

test("optimizers have the library's defaults", {
  for (name in c("adadelta", "adagrad", "adam", "adam_w", "rmsprop", "sgd")) {
    models <- list(new_line(1, do.call(paste0("optimizer_", name), list())), new_line(1, sub("_", "", name)))
    for (model in models) fit(model, c(1, 0.001), c(0, 0), batch_size = 1, epochs = 3, verbose = 0, shuffle = FALSE)
    stopifnot(identical(get_weights(models[[1]]), get_weights(models[[2]])))
  }
})

test("schedules and regularizers", {
  rate_after_two_steps <- function(schedule) {
    fit(new_line(1, optimizer_sgd(schedule)), 1, 0, epochs = 2, verbose = 0)$learning_rate[2]
  }
  close_to(rate_after_two_steps(learning_rate_schedule_cosine_decay(0.1, 4)), 0.05)
  close_to(rate_after_two_steps(learning_rate_schedule_cosine_decay_restarts(0.1, 4)), 0.05)
  close_to(rate_after_two_steps(learning_rate_schedule_exponential_decay(0.1, 1, 0.5)), 0.025)
  close_to(rate_after_two_steps(learning_rate_schedule_inverse_time_decay(0.1, 1, 0.5)), 0.05)
  close_to(rate_after_two_steps(learning_rate_schedule_piecewise_constant_decay(1, c(0.1, 0.2))), 0.2)
  close_to(rate_after_two_steps(learning_rate_schedule_polynomial_decay(0.1, 4)), 0.05005)
  model <- oribi_model_sequential() |>
    layer_dense(2, kernel_initializer = "ones", kernel_regularizer = regularizer_l1_l2(1, 10)) |>
    compile(loss = loss_sparse_categorical_crossentropy(from_logits = TRUE))
  close_to(evaluate(model, 1, 0)$loss, log(2) + 22)
})

interrupt_soon <- function(seconds) system(sprintf("(sleep %g; kill -INT %d) &", seconds, Sys.getpid()))
is_interrupted <- function(code) tryCatch(is.null(list(code)), interrupt = function(condition) TRUE)

test("after a real SIGINT, fit resumes exactly", {
  new_model <- function() {
    set_random_seed(1)
    oribi_model_sequential() |> layer_dense(8, "tanh") |> layer_dropout(0.5) |> layer_dense(1) |> compile("adam", "mse")
  }
  x <- matrix(sin(1:8000), 2000)
  train <- function(model, ...) fit(model, x, rowSums(x), batch_size = 2, verbose = 0, ...)
  stopped <- new_model()
  send <- callback_lambda(function(epoch, logs) if (epoch == 1) interrupt_soon(0.2))
  stopifnot(is_interrupted(train(stopped, epochs = 1e9, callbacks = send)))
  epochs <- length(stopped$history$epoch) + 2
  close_to(train(stopped, epochs = epochs, resume = TRUE)$epoch, epochs - 1:0)
  whole <- new_model()
  train(whole, epochs = epochs)
  stopifnot(identical(get_weights(stopped), get_weights(whole)))
})

test("a real SIGINT ends hours of predicting or evaluating", {
  model <- oribi_model_sequential(c(1, 1)) |> layer_upsampling_1d(512)
  for (i in 1:4) layer_conv_1d(model, 256, 9, padding = "same")
  model |> layer_global_max_pooling_1d() |> layer_dense(1) |> compile(loss = "mse")
  x <- matrix(raw(1e7))
  stopifnot(is_interrupted(c(interrupt_soon(0.5), predict(model, x, batch_size = 1))))
  stopifnot(is_interrupted(c(interrupt_soon(0.5), evaluate(model, x, x, batch_size = 1))))
  close_to(dim(predict(model, x[1:2, , drop = FALSE], batch_size = 1)), 2:1)
})
