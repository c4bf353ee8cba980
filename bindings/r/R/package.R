.onLoad <- function(libname, pkgname) {
  found <- .Call(C_start)
  wanted <- unname(getNamespaceVersion(pkgname))
  if (found != wanted) fail("this is the package for oribi ", wanted, ", but it was installed with oribi ", found)
  # It registers its formats as it loads.
  for (file in list.files(file.path(libname, pkgname, "lib"), "^liboribi_keras[.]", full.names = TRUE)) {
    tryCatch(dyn.load(file), error = function(error) {
      warning("oribi cannot read Keras's files: ", conditionMessage(error), call. = FALSE)
    })
  }
}

fail <- function(..., class = NULL) {
  stop(errorCondition(paste0(...), class = c(class, "oribi_error"), call = NULL))
}

# The glue calls these two.
raise_library_error <- function(cause, status) {
  class <- switch(as.character(status), "3" = "oribi_out_of_memory_error", "6" = "oribi_unavailable_error")
  fail(sub("^oribi_[a-z_]+: ", "", cause), class = class)
}

tell_notices <- function(lines) message(lines, appendLF = FALSE)
