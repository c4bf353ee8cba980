# Runs the files in cases/, all in one session. Expected values are worked by hand, or come from R or real Keras.
library(oribi)
options(warn = 2)
Sys.setenv(ORIBI_DATA = "", XDG_CACHE_HOME = tempdir(), ORIBI_DATA_MIRROR = paste0("file://", tempdir()))
configure(device = Sys.getenv("ORIBI_TEST_DEVICE", "cpu"), deterministic = TRUE)

test <- function(name, code) {
  cat(name, "\n")
  set_random_seed(0)
  folder <- tempfile()
  dir.create(folder)
  eval(substitute(code), list(folder = folder), parent.frame())
}

close_to <- function(actual, expected) {
  same <- all.equal(actual, expected, tolerance = 1e-5)
  if (!isTRUE(same)) stop(deparse1(substitute(actual)), " is ", deparse1(actual), ": ", toString(same))
}

refused <- function(code, part, class = "oribi_error") {
  error <- tryCatch(code, error = identity)
  if (!inherits(error, class) || !grepl(part, conditionMessage(error), fixed = TRUE)) {
    stop(deparse1(substitute(code)), " gave ", format(error))
  }
}

# y = weight * x
new_line <- function(weight = 1, optimizer = "sgd", loss = "mse", ...) {
  model <- oribi_model_sequential(1) |> layer_dense(1, use_bias = FALSE)
  model |> set_weights(list(matrix(weight))) |> compile(optimizer, loss, ...)
}

for (file in list.files("cases", full.names = TRUE)) source(file, encoding = "UTF-8")
