# The C API takes options, and gives descriptions, as JSON. This little is done here so that the package needs no other.

# Their values are lists even if there is only one.
list_keys <- c(
  "boundaries", "dims", "idf_weights", "input_shape", "noise_shape", "shape", "target_shape", "values", "vocabulary"
)

json_strings <- function(text) {
  text <- gsub('(["\\\\])', "\\\\\\1", as_utf8(text))
  for (code in if (any(grepl("[\001-\037]", text, useBytes = TRUE))) 1:31) {
    text <- gsub(intToUtf8(code), sprintf("\\u%04x", code), text, fixed = TRUE)
  }
  paste0('"', text, '"', recycle0 = TRUE)
}

json_scalars <- function(values) {
  json <- if (is.character(values) || is.factor(values)) {
    json_strings(as.character(values))
  } else if (is.logical(values)) {
    tolower(values)
  } else {
    ifelse(is.finite(values), sprintf("%.17g", as.double(values)), ifelse(values > 0, '"inf"', '"-inf"'))
  }
  replace(json, is.na(values), "null")
}

json_array <- function(items) paste0("[", paste(items, collapse = ","), "]")

json_object <- function(values) {
  members <- vapply(seq_along(values), function(i) to_json(values[[i]], names(values)[i]), "")
  paste0("{", paste0(json_strings(as.character(names(values))), ":", members, collapse = ",", recycle0 = TRUE), "}")
}

to_json <- function(value, key = "an option") {
  if (is.null(value)) return("null")
  if (is.list(value) && !is.null(names(value)) && !key %in% c(list_keys, "metrics")) return(json_object(unclass(value)))
  if (is.list(value)) return(json_array(vapply(value, to_json, "")))
  if (!(is.numeric(value) || is.logical(value) || is.character(value) || is.factor(value))) {
    fail("`", key, "` takes numbers, strings or oribi's own objects, not ", class(value)[1])
  }
  if (length(dim(value)) > 1) return(json_array(vapply(asplit(value, 1), to_json, "")))
  if (length(value) != 1 || key %in% list_keys) return(json_array(json_scalars(value)))
  if (is.na(value)) fail("`", key, "` is NA")
  json_scalars(value)
}

json_string_value <- function(token) {
  Encoding(token) <- "UTF-8"
  text <- substr(token, 2, nchar(token) - 1)
  escapes <- gregexpr("\\\\(u....|.)", text)
  regmatches(text, escapes) <- lapply(regmatches(text, escapes), function(found) {
    plain <- c(b = "\b", f = "\f", n = "\n", r = "\r", t = "\t", '"' = '"', "\\" = "\\", "/" = "/")[substr(found, 2, 2)]
    ifelse(is.na(plain), intToUtf8(strtoi(substring(found, 3), 16L), multiple = TRUE), plain)
  })
  text
}

# Only for what the library wrote. A list of numbers or of strings becomes a vector.
from_json <- function(json) {
  pattern <- '"(?:[^"\\\\]++|\\\\.)*+"|[][{}]|[^][{}",:\\s]+'
  tokens <- regmatches(json, gregexpr(pattern, json, perl = TRUE, useBytes = TRUE))[[1]]
  is_string <- grepl('^"', tokens, useBytes = TRUE)
  strings <- replace(character(length(tokens)), is_string, json_string_value(tokens[is_string]))
  at <- 0
  read_until <- function(end) {
    items <- list()
    while (is_string[at + 1] || tokens[at + 1] != end) items[length(items) + 1] <- list(read())
    at <<- at + 1
    items
  }
  read <- function() {
    at <<- at + 1
    if (is_string[at]) return(strings[at])
    switch(tokens[at],
      "{" = {
        items <- read_until("}")
        is_key <- seq_along(items) %% 2 == 1
        stats::setNames(items[!is_key], unlist(items[is_key]))
      },
      "[" = {
        items <- read_until("]")
        if (length(items) > 0 && all(lengths(items) == 1 & !vapply(items, is.list, NA))) unlist(items) else items
      },
      true = TRUE,
      false = FALSE,
      null = NULL,
      as.numeric(tokens[at])
    )
  }
  read()
}
