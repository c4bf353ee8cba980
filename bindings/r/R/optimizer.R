# An optimizer is a description whose learning rate stays in touch with the models that were compiled with it.

# A model's `.compilation` stands for its optimizer's state.
steer <- function(optimizer, model) {
  shared <- attr(optimizer, "shared")
  link <- list(model = .Call(C_weak_reference, model), compilation = model$.compilation)
  shared$links <- c(live_links(optimizer), list(link))
  optimizer
}

live_links <- function(optimizer) {
  is_live <- function(link) identical(.Call(C_weak_target, link$model)$.compilation, link$compilation)
  Filter(is_live, attr(optimizer, "shared")$links)
}

models_of <- function(optimizer) {
  Filter(Negate(is.null), lapply(live_links(optimizer), function(link) .Call(C_weak_target, link$model)))
}

current_optimizer <- function(model) {
  arguments <- from_json(.Call(C_model_optimizer, model$.handle))
  optimizer <- describe("optimizer", arguments[["name"]], arguments[names(arguments) != "name"])
  attr(optimizer, "owner") <- model
  steer(optimizer, model)
}

is_optimizer_of <- function(optimizer, model) {
  identical(attr(optimizer, "owner"), model) && any(vapply(models_of(optimizer), identical, NA, model))
}

get_option <- function(x, i, ...) {
  models <- if (identical(i, "learning_rate")) models_of(x)
  if (length(models) > 0) .Call(C_model_learning_rate, models[[length(models)]]$.handle) else unclass(x)[[i]]
}

set_option <- function(x, i, value) {
  if (!identical(i, "learning_rate")) fail("only an optimizer's `learning_rate` can change; compile with a new one")
  for (model in models_of(x)) set_learning_rate(model, as_number(value, "learning_rate"))
  structure(replace(unclass(x), i, list(value)), class = class(x))
}

`$.oribi_optimizer` <- function(x, name) get_option(x, name)

`$<-.oribi_optimizer` <- function(x, name, value) set_option(x, name, value)
