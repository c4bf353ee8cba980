fixed_model <- function(kernel, loss, metrics = NULL) {
  model <- oribi_model_sequential(nrow(kernel)) |> layer_dense(ncol(kernel), use_bias = FALSE)
  compile(set_weights(model, list(kernel)), optimizer_sgd(0), loss, metrics)
}

test("labels go by name, from factors and from files", {
  model <- fixed_model(diag(3), "sparse_categorical_crossentropy", "accuracy")
  writeLines(c("p,q,r,kind", "0,1,0,b", "0,0,1,c"), file.path(folder, "t.csv"))
  fewer <- dataset_from_csv(file.path(folder, "t.csv"), "kind")
  stopifnot(fit(model, diag(3), c("a", "b", "c"), validation_data = fewer, verbose = 0)$metrics$val_accuracy == 1)
  stopifnot(fit(model, fewer, verbose = 0)$metrics$accuracy == 1, model$class_names == c("a", "b", "c"))
  refused(fit(model, diag(3), c("a", "b", "d"), verbose = 0), "class d")
  model$signature <- NULL
  fit(model, diag(3), c("a", "b", "d"), verbose = 0)
  stopifnot(model$class_names == c("a", "b", "d"))
})

test("a data frame's columns go by name", {
  model <- fixed_model(cbind(c(1, 10)), "mse")
  fit(model, data.frame(rooms = c(1, 3), area = c(1, 2)), c(11, 23), verbose = 0)
  save_model(model, file.path(folder, "m.safetensors"))
  loaded <- load_model(file.path(folder, "m.safetensors"))
  messy <- data.frame(price = NA, area = 2, town = factor("x"), rooms = 1L, sold = Sys.Date())
  for (x in list(data.frame(area = 2, rooms = 1), messy, cbind(1, 2), cbind(area = 2, rooms = 1))) {
    close_to(predict(loaded, x), cbind(21))
  }
  stopifnot(evaluate(loaded, messy, 21)$loss == 0)
  refused(predict(loaded, data.frame(area = 2, floors = 1)), "rooms")
  refused(predict(loaded, data.frame(area = 2, rooms = NA)), "missing values")
})
