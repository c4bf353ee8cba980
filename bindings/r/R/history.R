# A table from the glue starts with the columns epoch, seconds and learning_rate.
results_in <- function(table) table[-(1:3)]

new_history <- function(table) {
  history <- list(
    metrics = results_in(table), epoch = as.integer(table$epoch) + 1L, seconds = table$seconds,
    learning_rate = table$learning_rate
  )
  structure(history, class = "oribi_history")
}

print.oribi_history <- function(x, digits = 4, ...) {
  last <- length(x$epoch)
  cat(sprintf("Trained for %d %s in %.3g s", last, if (last == 1) "epoch" else "epochs", sum(x$seconds)))
  cat(if (last > 0) sprintf(". After epoch %d:", x$epoch[last]), "\n", sep = "")
  if (last > 0) print(stats::setNames(vapply(x$metrics, `[`, 0, last), printable(names(x$metrics))), digits = digits)
  invisible(x)
}

as.data.frame.oribi_history <- function(x, ...) {
  results <- rep(as.character(names(x$metrics)), each = length(x$epoch))
  metric <- sub("^val_", "", results)
  data.frame(
    epoch = rep(x$epoch, length(x$metrics)),
    value = as.double(unlist(x$metrics, use.names = FALSE)),
    metric = factor(metric, unique(metric)),
    data = factor(startsWith(results, "val_"), c(FALSE, TRUE), c("training", "validation"))
  )
}

plot.oribi_history <- function(x, y, metrics = NULL, ...) {
  known <- levels(as.data.frame(x)$metric)
  if (length(known) == 0) fail("this history has no epochs")
  if (is.null(metrics)) metrics <- known
  if (!all(metrics %in% known)) fail("`metrics` must be among ", toString(known))
  if (length(metrics) > 1) {
    columns <- ceiling(length(metrics) / 3)
    before <- graphics::par(mfrow = c(ceiling(length(metrics) / columns), columns), mar = c(4, 4, 1, 1))
    on.exit(graphics::par(before))
  }
  for (metric in metrics) {
    curves <- do.call(cbind, x$metrics[intersect(c(metric, paste0("val_", metric)), names(x$metrics))])
    style <- list(type = "o", lty = 1:2, pch = c(16, 1), col = c("#0072B2", "#D55E00"), xlab = "epoch", ylab = metric)
    if (!any(is.finite(curves))) style$ylim <- 0:1
    style <- utils::modifyList(style, list(...))
    do.call(graphics::matplot, c(list(x$epoch, curves), style))
    if (ncol(curves) == 1) next
    corner <- if (isTRUE(curves[1, 1] < curves[nrow(curves), 1])) "bottomright" else "topright"
    graphics::legend(corner, c("training", "validation"), lty = style$lty, pch = style$pch, col = style$col, bty = "n")
  }
  invisible(x)
}
