libs <- file.path(R_PACKAGE_DIR, "libs")
dir.create(libs, showWarnings = FALSE)
stopifnot(
  file.copy(Sys.glob(c(paste0("oribi", SHLIB_EXT), "symbols.rds")), libs, overwrite = TRUE),
  file.copy("bundle/lib", R_PACKAGE_DIR, recursive = TRUE)
)
