#include "glue.h"

typedef struct {
  SEXP run; /* The environment of model_fit. */
  oribi_model* model;
  const oribi_history* so_far;
  const char* output;
  int should_stop;
} Fitting;

/* A named list of columns. It calls no `check`, since a jump may be held. */
static SEXP history_table(const oribi_history* history, int last_row_only) {
  const char* facts[] = {"epoch", "seconds", "learning_rate"};
  size_t rows = 0, results = 0;
  oribi_history_row_count(history, &rows);
  oribi_history_name_count(history, &results);
  const size_t first = last_row_only ? rows - 1 : 0;
  SEXP table = PROTECT(Rf_allocVector(VECSXP, 3 + results));
  SEXP names = PROTECT(Rf_allocVector(STRSXP, 3 + results));
  for (size_t i = 0; i < 3 + results; ++i) {
    const char* name = i < 3 ? facts[i] : "";
    if (i >= 3) oribi_history_name(history, i - 3, &name);
    SET_STRING_ELT(names, i, Rf_mkCharCE(name, CE_UTF8));
    double* column = REAL(SET_VECTOR_ELT(table, i, Rf_allocVector(REALSXP, rows - first)));
    for (size_t row = first; row < rows; ++row) {
      if (oribi_history_value(history, row, name, &column[row - first]) != ORIBI_OK) column[row - first] = NA_REAL;
    }
  }
  Rf_setAttrib(table, R_NamesSymbol, names);
  UNPROTECT(2);
  return table;
}

static SEXP field(SEXP environment, const char* name) { return Rf_eval(Rf_install(name), environment); }

static void tell_of_epoch(void* data) {
  Fitting* fitting = data;
  SEXP row = PROTECT(history_table(fitting->so_far, 1));
  SEXP call = PROTECT(Rf_lang2(Rf_install("on_epoch_end"), row));
  fitting->should_stop = Rf_asLogical(Rf_eval(call, fitting->run)) == TRUE;
  UNPROTECT(2);
}

static int on_epoch_end(void* data, const oribi_history* so_far) {
  Fitting* fitting = data;
  fitting->so_far = so_far;
  if (shielded(tell_of_epoch, fitting)) oribi_model_interrupt(fitting->model);
  return fitting->should_stop;
}

static void print_output(void* data) {
  Rprintf("%s", ((Fitting*)data)->output);
  R_FlushConsole();
}

static void on_output(void* data, const char* text) {
  Fitting* fitting = data;
  fitting->output = text;
  if (shielded(print_output, fitting)) oribi_model_interrupt(fitting->model);
}

SEXP callback_create(SEXP json) {
  RETURN_HANDLE(CALLBACK, R_NilValue, oribi_callback_create(text_of(json), &out->callback));
}

/* `run` is an environment that holds the options. It gets `table`, the history, even if there is an interrupt. */
SEXP model_fit(SEXP model, SEXP data, SEXP run) {
  Fitting fitting = {.run = run, .model = model_in(model)};
  SEXP validation = field(run, "validation_data");
  SEXP given = field(run, "callbacks");
  oribi_callback** callbacks = (oribi_callback**)R_alloc(Rf_length(given), sizeof(oribi_callback*));
  for (int i = 0; i < Rf_length(given); ++i) callbacks[i] = handle_in(VECTOR_ELT(given, i), CALLBACK)->callback;
  const oribi_fit_options options = {.struct_size = sizeof(options),
                                     .batch_size = Rf_asInteger(field(run, "batch_size")),
                                     .epochs = Rf_asInteger(field(run, "epochs")),
                                     .initial_epoch = Rf_asInteger(field(run, "initial_epoch")),
                                     .validation_split = Rf_asReal(field(run, "validation_split")),
                                     .validation_data = Rf_isNull(validation) ? NULL : dataset_in(validation),
                                     .class_weights = REAL(field(run, "class_weights")),
                                     .class_weight_count = Rf_length(field(run, "class_weights")),
                                     .verbose = Rf_asInteger(field(run, "verbose")),
                                     .no_shuffle = !Rf_asLogical(field(run, "shuffle")),
                                     .resume = Rf_asLogical(field(run, "resume")),
                                     .user_data = &fitting,
                                     .on_epoch_end = on_epoch_end,
                                     .on_output = on_output,
                                     .callbacks = callbacks,
                                     .callback_count = Rf_length(given)};
  SEXP results = PROTECT(new_handle(HISTORY, R_NilValue));
  Handle* out = handle_in(results, HISTORY);
  const oribi_status status = oribi_model_fit(fitting.model, dataset_in(data), &options, &out->history);
  if (status == ORIBI_OK) {
    SEXP table = PROTECT(history_table(out->history, 0));
    Rf_defineVar(Rf_install("table"), table, run);
    UNPROTECT(1);
  }
  UNPROTECT(1);
  RETURN_NOTHING(status);
}

SEXP model_evaluate(SEXP model, SEXP data, SEXP batch_size) {
  SEXP results = PROTECT(new_handle(HISTORY, R_NilValue));
  Handle* out = handle_in(results, HISTORY);
  check(oribi_model_evaluate(model_in(model), dataset_in(data), Rf_asInteger(batch_size), &out->history));
  SEXP table = history_table(out->history, 1);
  UNPROTECT(1);
  return table;
}

SEXP model_compile(SEXP model, SEXP json) { RETURN_NOTHING(oribi_model_compile(model_in(model), text_of(json))); }
SEXP model_optimizer(SEXP model) { RETURN_TEXT(oribi_model_optimizer(model_in(model), &out)); }

SEXP model_learning_rate(SEXP model) {
  double rate = 0;
  check(oribi_model_learning_rate(model_in(model), &rate));
  return Rf_ScalarReal(rate);
}

SEXP model_set_learning_rate(SEXP model, SEXP rate) {
  RETURN_NOTHING(oribi_model_set_learning_rate(model_in(model), Rf_asReal(rate)));
}
