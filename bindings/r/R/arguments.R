# Checks of arguments. Each gives the value as the glue needs it.

as_utf8 <- function(text) {
  # In the C locale, enc2utf8() would spell the bytes of such text as <c3><a9>.
  is_utf8 <- Encoding(text) == "unknown" & validUTF8(text) & !l10n_info()[["Latin-1"]]
  if (any(is_utf8)) Encoding(text)[is_utf8] <- "UTF-8"
  enc2utf8(text)
}

as_string <- function(value, name = deparse(substitute(value))) {
  if (!is.character(value) || length(value) != 1 || is.na(value)) fail("`", name, "` must be one string")
  as_utf8(value)
}

as_path <- function(value, name = deparse(substitute(value))) {
  as_string(value, name)
  as_utf8(path.expand(value))
}

as_flag <- function(value, name = deparse(substitute(value))) {
  if (length(value) != 1 || !(is.logical(value) || is.numeric(value)) || is.na(value)) {
    fail("`", name, "` must be TRUE or FALSE")
  }
  as.logical(value)
}

as_number <- function(value, name = deparse(substitute(value))) {
  if (!is.numeric(value) || length(value) != 1 || is.na(value)) fail("`", name, "` must be one number")
  as.double(value)
}

as_count <- function(value, least = 1, name = deparse(substitute(value))) {
  number <- as_number(value, name)
  if (number < least || number > .Machine$integer.max || number != round(number)) {
    fail("`", name, "` must be a whole number from ", least, " to ", .Machine$integer.max, ", not ", number)
  }
  as.integer(number)
}

as_batch_size <- function(batch_size) if (is.null(batch_size)) 0L else as_count(batch_size)

# A method must take `...`, where a misspelt argument would go unseen.
refuse_dots <- function(...) {
  given <- names(substitute(list(...)))[-1]
  if (any(nzchar(given))) fail("unused argument: ", toString(given[nzchar(given)]))
  if (...length() > 0) fail("the arguments after the data must be named")
}

# Those of the call whose frame this is, with their defaults and `...`, but without `object`.
arguments_in <- function(frame) {
  declared <- ls(frame, all.names = TRUE)
  arguments <- sapply(setdiff(declared, c("object", "...")), get, envir = frame, simplify = FALSE)
  more <- if ("..." %in% declared) eval(quote(list(...)), frame)
  if (length(more) > sum(nzchar(names(more)))) fail("the arguments in `...` must be named")
  c(arguments, more)
}
