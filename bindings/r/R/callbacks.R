describe_callback <- function(class_name, arguments = arguments_in(parent.frame())) {
  if (!is.null(arguments$verbose)) arguments$verbose <- as_flag(arguments$verbose, "verbose")
  if (identical(arguments$save_freq, "epoch")) arguments$save_freq <- NULL
  for (key in intersect(names(arguments), c("filename", "filepath"))) arguments[[key]] <- as_path(arguments[[key]], key)
  describe("callback", class_name, arguments)
}

# The library's own callback, which lasts from fit to fit.
library_callback <- function(callback) {
  shared <- attr(callback, "shared")
  if (is.null(shared$handle)) shared$handle <- .Call(C_callback_create, json_object(callback))
  shared$handle
}

callback_csv_logger <- function(filename, separator = ",", append = FALSE) describe_callback("CSVLogger")

callback_early_stopping <- function(monitor = "val_loss", min_delta = 0, patience = 0, verbose = FALSE, mode = "auto",
                                    baseline = NULL, restore_best_weights = FALSE, start_from_epoch = 0) {
  describe_callback("EarlyStopping")
}

callback_lambda <- function(on_epoch_end) {
  describe_callback("LambdaCallback", list(on_epoch_end = match.fun(on_epoch_end)))
}

callback_model_checkpoint <- function(filepath, monitor = "val_loss", verbose = FALSE, save_best_only = FALSE,
                                      mode = "auto", save_freq = "epoch", initial_value_threshold = NULL) {
  describe_callback("ModelCheckpoint")
}

callback_reduce_lr_on_plateau <- function(monitor = "val_loss", factor = 0.1, patience = 10, verbose = FALSE,
                                          mode = "auto", min_delta = 1e-4, cooldown = 0, min_lr = 0) {
  describe_callback("ReduceLROnPlateau")
}

callback_terminate_on_nan <- function(raise_error = FALSE) describe_callback("TerminateOnNaN")
