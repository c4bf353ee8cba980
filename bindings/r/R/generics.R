# The package `generics` has these too, for tidymodels and keras3. Whichever of the two masks the other, both work.

compile <- function(object, ...) UseMethod("compile")
fit <- function(object, ...) UseMethod("fit")
evaluate <- function(object, ...) UseMethod("evaluate")

masked_generic <- function(name, object) {
  if (!isNamespaceLoaded("generics")) fail(name, "() needs an oribi model, not ", class(object)[1])
  getExportedValue("generics", name)
}

compile_other <- function(object, ...) masked_generic("compile", object)(object, ...)
fit_other <- function(object, ...) masked_generic("fit", object)(object, ...)
evaluate_other <- function(object, ...) masked_generic("evaluate", object)(object, ...)

# There, evaluate() calls the model `x`.
evaluate_by_generics <- function(x, ...) evaluate.oribi_model(x, ...)
