settings <- function() from_json(.Call(C_list_settings))

configure <- function(...) {
  changes <- list(...)
  if (length(changes) == 1 && is.null(names(changes)) && is.list(changes[[1]])) changes <- changes[[1]]
  if (length(changes) > sum(nzchar(names(changes)))) fail("settings must be named, as in configure(threads = 4)")
  before <- settings()
  .Call(C_configure, json_object(changes))
  invisible(before[names(before) %in% names(changes) | !mapply(identical, before, settings())])
}

ignore_user_settings <- function() invisible(.Call(C_ignore_user_settings))

set_random_seed <- function(seed) invisible(.Call(C_set_random_seed, as_count(seed, least = 0)))

as_frame <- function(records) {
  do.call(rbind, lapply(records, function(record) as.data.frame(replace(record, lengths(record) == 0, NA))))
}

list_devices <- function() as_frame(from_json(.Call(C_list_devices)))

doctor <- function(require = character(), bench = FALSE, timeout = 60) {
  options <- list(require = require, bench = as_flag(bench), timeout = as_number(timeout))
  report <- from_json(.Call(C_doctor, json_object(options)))
  tables <- c("findings", "devices", "timings")
  report[tables] <- lapply(report[tables], as_frame)
  structure(report[c("ok", "summary", tables)], text = report$text, class = "oribi_doctor_report")
}

print.oribi_doctor_report <- function(x, ...) {
  writeLines(sub("\n$", "", attr(x, "text")))
  invisible(x)
}
