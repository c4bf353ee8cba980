write_file <- function(folder, name, bytes) {
  dir.create(dirname(file.path(folder, name)), showWarnings = FALSE, recursive = TRUE)
  writeBin(if (is.character(bytes)) charToRaw(bytes) else bytes, file.path(folder, name))
}

# Gives the variables that it leaves.
run_example <- function(name, data) {
  if (Sys.getenv("ORIBI_SOURCE_DIR") == "") return(cat("SKIPPED: examples/", name, "\n", sep = ""))
  Sys.setenv(ORIBI_DATA = data)
  variables <- new.env()
  capture.output(source(file.path(Sys.getenv("ORIBI_SOURCE_DIR"), "examples", name), variables))
  variables
}

test("MNIST comes in R's order, with a factor", {
  x <- array(seq_len(3 * 28 * 28) %% 251L, c(3, 28, 28))
  header <- function(...) writeBin(as.integer(c(...)), raw(), endian = "big")
  for (part in c("mnist/train", "mnist/t10k")) {
    write_file(folder, paste0(part, "-images-idx3-ubyte"), c(header(2051, dim(x)), as.raw(aperm(x))))
    write_file(folder, paste0(part, "-labels-idx1-ubyte"), c(header(2049, 3), as.raw(c(7, 0, 9))))
  }
  mnist <- dataset_mnist(folder, test_limit = 2)
  stopifnot(identical(mnist$train, list(x = x, y = factor(c(7, 0, 9), 0:9))), identical(mnist$test$x, x[1:2, , ]))
  example <- run_example("mnist_cnn.R", folder)
  if (!is.null(example)) stopifnot(example$history$metrics$val_loss[12] < example$history$metrics$val_loss[1])
})

test("the text classifier learns", {
  for (name in outer(c("imdb/train/", "imdb/test/"), c("neg", "pos"), paste0)) {
    for (i in 1:4) write_file(folder, paste0(name, "/", i, ".txt"), strrep(paste0(basename(name), " film "), i))
  }
  example <- run_example("text_classifier.R", folder)
  if (!is.null(example)) stopifnot(example$guesses == example$texts$test$y, length(example$guesses) == 8)
})

test("a data set that cannot be had has its own class of error", {
  refused(dataset_cifar10(verbose = FALSE), "cifar", "oribi_unavailable_error")
})

test("pictures train a model from their folders", {
  header <- c(charToRaw("BM"), writeBin(as.integer(c(58, 0, 54, 40, 1, 1, 24 * 65536 + 1, rep(0, 6))), raw()))
  for (grey in c(0, 9, 250)) {
    write_file(folder, paste0(if (grey > 128) "light/" else "dark/", grey, ".bmp"), c(header, as.raw(rep(grey, 4))))
  }
  pictures <- image_dataset_from_directory(folder, image_size = 1:2, color_mode = "grayscale")
  y <- as.list(pictures)$y
  stopifnot(length(pictures) == 3, identical(as.list(pictures[y == "light"])$x, array(250L, c(1, 1, 2, 1))))
  refused(pictures[4], "1 to 3")
  model <- oribi_model_sequential() |> layer_rescaling(1 / 128, -1) |> layer_flatten() |> layer_dense(2, "softmax")
  compile(model, optimizer_sgd(1), "sparse_categorical_crossentropy")
  fit(model, pictures, epochs = 9, verbose = 0, validation_data = pictures[-1])
  stopifnot(identical(predict(model, pictures[3:1], type = "class"), rev(y)))
})

test("texts and tables are read", {
  write_file(folder, "t.csv", "kind;note;size\nb;n\u00e9;1,5\na;;2\n")
  table <- dataset_from_csv(file.path(folder, "t.csv"), "kind", text = "note", numbers = "size")
  close_to(as.list(table), list(x = list(c("n\u00e9", ""), cbind(c(1.5, 2))), y = factor(c("b", "a"))))
  write_file(folder, "a/1.txt", "one")
  close_to(as.list(text_dataset_from_directory(folder)), list(x = "one", y = factor("a")))
})

test("a table in another encoding is refused until that is named", {
  file <- tempfile(fileext = ".csv")
  writeBin(iconv("text\n\u5f88\u597d\u770b\n", "UTF-8", "GBK", toRaw = TRUE)[[1]], file)
  refused(dataset_from_csv(file), "set encoding")
  close_to(as.list(dataset_from_csv(file, encoding = "gbk"))$x, "\u5f88\u597d\u770b")
})

test("a reloaded model classifies raw strings in any encoding", {
  texts <- c("Tr\u00e8s bon!", "bon film", "mauvais film", iconv("tr\u00e8s mauvais", "UTF-8", "latin1"))
  words <- layer_text_vectorization(output_mode = "multi_hot") |> adapt(texts)
  model <- oribi_model_sequential() |> words() |> layer_dense(1, "sigmoid")
  compile(model, optimizer_sgd(1), "binary_crossentropy")
  fit(model, data.frame(texts), c("good", "good", "bad", "bad"), epochs = 30, verbose = 0)
  save_model(model, file.path(folder, "texts.safetensors"))
  loaded <- load_model(file.path(folder, "texts.safetensors"))
  stopifnot(setequal(get_vocabulary(loaded$layers[[1]]), c("[UNK]", "tr\u00e8s", "bon", "film", "mauvais")))
  close_to(predict(loaded, c("BON", "mauvais"), type = "class"), factor(c("good", "bad")))
  close_to(predict(loaded, factor("bon")), predict(loaded, "bon"))
  refused(predict(loaded, c("bon", NA)), "missing values")
})
