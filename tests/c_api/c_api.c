/* The C API, from C99. Expected values are worked by hand. */
#define _POSIX_C_SOURCE 200809L

#include <math.h>
#include <oribi/oribi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/allocations.h"

static int checks = 0;
static int failures = 0;

static int check(int holds, int line, const char* what) {
  ++checks;
  if (!holds) {
    ++failures;
    printf("line %d failed: %s\n  the last error: %s\n", line, what, oribi_last_error());
  }
  return holds;
}

static int is_refusal(oribi_status status, oribi_status expected, const char* part) {
  return status == expected && strstr(oribi_last_error(), part) != NULL;
}

#define CHECK(condition) check(condition, __LINE__, #condition)
#define CLOSE(actual, expected) CHECK(fabs((actual) - (expected)) < 1e-5)
#define OK(call) (check((call) == ORIBI_OK, __LINE__, #call) ? (void)0 : exit(1))
#define REFUSED(call, part) check(is_refusal(call, ORIBI_ERROR, part), __LINE__, #call)
#define INVALID(call, part) check(is_refusal(call, ORIBI_INVALID_ARGUMENT, part), __LINE__, #call)

static oribi_array rows(const float* values, int64_t count, int64_t width) {
  const oribi_array array = {(void*)values, ORIBI_FLOAT32, 2, {count, width}};
  return array;
}

static void add(oribi_model* model, const char* type, const char* config) {
  oribi_layer* layer = NULL;
  OK(oribi_layer_create(type, config, &layer));
  OK(oribi_model_add(model, layer));
  oribi_layer_free(layer);
}

static oribi_node* new_input(int64_t width, const char* name) {
  oribi_node* input = NULL;
  OK(oribi_input_create(&width, 1, ORIBI_FLOAT32, name, &input));
  return input;
}

static oribi_node* apply(const char* type, const char* config, oribi_node* const* inputs, size_t count) {
  oribi_layer* layer = NULL;
  oribi_node* output = NULL;
  OK(oribi_layer_create(type, config, &layer));
  OK(oribi_layer_call(layer, inputs, count, NULL, &output, 1));
  oribi_layer_free(layer);
  return output;
}

/* y = w x, with w = 1. */
static oribi_model* new_line(const char* compile_options) {
  oribi_node* input = new_input(1, NULL);
  oribi_model* model = NULL;
  OK(oribi_model_create_sequential(input, "line", &model));
  oribi_node_free(input);
  add(model, "Dense", "{\"units\": 1, \"use_bias\": false, \"kernel_initializer\": \"ones\", \"name\": \"w\"}");
  if (compile_options != NULL) OK(oribi_model_compile(model, compile_options));
  return model;
}

/* From a and b, of two values each, to "sum" = a + b and "gap" = (1, 1) (a - b). */
static oribi_model* new_sum_and_gap(void) {
  oribi_node* inputs[] = {new_input(2, "a"), new_input(2, "b")};
  oribi_node* difference = apply("Subtract", NULL, inputs, 2);
  oribi_node* outputs[] = {
      apply("Add", "{\"name\": \"sum\"}", inputs, 2),
      apply("Dense", "{\"units\": 1, \"kernel_initializer\": \"ones\", \"name\": \"gap\"}", &difference, 1)};
  oribi_model* model = NULL;
  OK(oribi_model_create_functional(inputs, 2, outputs, 2, NULL, &model));
  oribi_node_free(difference);
  for (int i = 0; i < 2; ++i) {
    oribi_node_free(inputs[i]);
    oribi_node_free(outputs[i]);
  }
  return model;
}

static oribi_dataset* new_points(const float* x, const float* y, int64_t count) {
  const oribi_array inputs = rows(x, count, 1);
  const oribi_array targets = rows(y, count, 1);
  oribi_dataset* data = NULL;
  OK(oribi_dataset_create(&inputs, 1, &targets, 1, NULL, 0, &data));
  return data;
}

static double first_weight(const oribi_model* model) {
  oribi_arrays* weights = NULL;
  oribi_array first;
  OK(oribi_model_get_weights(model, &weights));
  OK(oribi_arrays_get(weights, 0, &first));
  const double value = *(const float*)first.data;
  oribi_arrays_free(weights);
  return value;
}

static double result(const oribi_history* history, size_t row, const char* name) {
  double value = 0;
  OK(oribi_history_value(history, row, name, &value));
  return value;
}

static size_t row_count(const oribi_history* history) {
  size_t count = 0;
  OK(oribi_history_row_count(history, &count));
  return count;
}

static const float one = 1;
static const float zeros[64] = {0};

static void test_settings(void) {
  const char* value = NULL;
  CHECK(strchr(oribi_version(), '.') != NULL);
  OK(oribi_set_setting("threads", "2"));
  OK(oribi_set_setting("deterministic", "true"));
  REFUSED(oribi_set_setting("threads", "2.5"), "'2.5'");
  REFUSED(oribi_set_setting("deterministic", "maybe"), "true, false");
  REFUSED(oribi_set_setting("precison", "tf32"), "precision");
  REFUSED(oribi_set_setting("device", "tpu"), "cuda");
  OK(oribi_get_setting("threads", &value));
  CHECK(strcmp(value, "2") == 0);
  OK(oribi_get_setting("deterministic", &value));
  CHECK(strcmp(value, "true") == 0);

  double drawn[3];
  for (int i = 0; i < 3; ++i) {
    oribi_model* model = new_line(NULL);
    oribi_arrays* y = NULL;
    oribi_array array = rows(&one, 1, 1);
    OK(oribi_set_random_seed(i / 2));
    add(model, "Dense", "{\"units\": 1}");
    OK(oribi_model_predict(model, &array, 1, 0, &y));
    OK(oribi_arrays_get(y, 0, &array));
    drawn[i] = *(const float*)array.data;
    oribi_arrays_free(y);
    oribi_model_free(model);
  }
  CHECK(drawn[0] == drawn[1] && drawn[1] != drawn[2]);
}

static void test_description(void) {
  oribi_model* model = new_sum_and_gap();
  size_t count = 0;
  oribi_array shape;
  const char* first = NULL;
  const char* second = NULL;
  OK(oribi_model_input_count(model, &count));
  CHECK(count == 2);
  OK(oribi_model_output_count(model, &count));
  CHECK(count == 2);
  OK(oribi_model_input_shape(model, 1, &shape));
  CHECK(shape.rank == 2 && shape.shape[0] == ORIBI_ANY_SIZE && shape.shape[1] == 2 && shape.dtype == ORIBI_FLOAT32);
  OK(oribi_model_output_shape(model, 1, &shape));
  CHECK(shape.shape[1] == 1 && shape.data == NULL);
  OK(oribi_model_input_name(model, 1, &first));
  OK(oribi_model_output_name(model, 0, &second));
  CHECK(strcmp(first, "b") == 0 && strcmp(second, "sum") == 0);
  OK(oribi_model_summary(model, &first));
  CHECK(strstr(first, "gap (Dense)") != NULL && strstr(first, "Total params: 3 ") != NULL);
  OK(oribi_model_device(model, &first));
  OK(oribi_get_setting("device", &second));
  CHECK(strncmp(first, second, 3) == 0);
  INVALID(oribi_model_output_name(model, 2, &first), "index is 2, but must be less than 2");
  oribi_model_free(model);
}

/* Returns how many results were wrong. Each call has buffers at another place. */
static int predict_many(const oribi_model* model, int first, int calls) {
  int wrong = 0;
  float space[80];
  for (int i = 0; i < calls; ++i) {
    float* at = space + i % 64;
    uint8_t b[] = {1, 2};
    const oribi_array inputs[] = {rows(at, 1, 2), {b, ORIBI_UINT8, 2, {1, 2}}};
    const oribi_array outputs[] = {rows(at + 2, 1, 2), rows(at + 4, 1, 1)};
    at[0] = (float)(first + i);
    at[1] = 7;
    wrong += oribi_model_predict_into(model, inputs, 2, outputs, 2) != ORIBI_OK || at[2] != at[0] + 1 || at[3] != 9 ||
             at[4] != at[0] + 4;
  }
  return wrong;
}

struct caller {
  const oribi_model* model;
  int number;
  int wrong;
};

static void* predict_on_thread(void* argument) {
  struct caller* caller = argument;
  caller->wrong = strlen(oribi_last_error()) != 0;
  oribi_model_save(NULL, "");
  caller->wrong += predict_many(caller->model, 100 * caller->number, 100);
  return NULL;
}

static void test_prediction(void) {
  oribi_model* model = new_sum_and_gap();
  pthread_t threads[8];
  struct caller callers[8];
  INVALID(oribi_model_interrupt(NULL), "model is null");
  for (int i = 0; i < 8; ++i) {
    callers[i] = (struct caller){model, i, 0};
    CHECK(pthread_create(&threads[i], NULL, predict_on_thread, &callers[i]) == 0);
  }
  for (int i = 0; i < 8; ++i) CHECK(pthread_join(threads[i], NULL) == 0 && callers[i].wrong == 0);
  CHECK(strcmp(oribi_last_error(), "oribi_model_interrupt: model is null") == 0);

  CHECK(predict_many(model, 0, 1) == 0);
  const long before = allocations_so_far();
  CHECK(predict_many(model, 0, 100) == 0);
  CHECK(before > 0 && allocations_so_far() == before);

  double a[] = {1, 2, 3, 4, 5, 6};
  const oribi_array inputs[] = {{a, ORIBI_FLOAT64, 2, {3, 2}}, rows(zeros, 3, 2)};
  oribi_arrays* outputs = NULL;
  oribi_array gap;
  size_t count = 0;
  OK(oribi_model_predict(model, inputs, 2, 2, &outputs));
  oribi_model_free(model);
  OK(oribi_arrays_count(outputs, &count));
  OK(oribi_arrays_get(outputs, 1, &gap));
  CHECK(count == 2 && gap.shape[0] == 3 && ((float*)gap.data)[0] == 3 && ((float*)gap.data)[2] == 11);
  oribi_arrays_free(outputs);
}

static void test_saving(void) {
  char path[] = "oribi-c-api-XXXXXX";
  close(mkstemp(path));
  const char* names[] = {"cat \"1\"", "\xe7\x8c\xab"};
  oribi_model* model = new_line("{\"optimizer\": {\"name\": \"adam\", \"learning_rate\": 0.5}, \"loss\": \"mse\"}");
  oribi_dataset* data = new_points(&one, zeros, 1);
  OK(oribi_model_set_class_names(model, names, 2));
  OK(oribi_model_fit(model, data, NULL, NULL));
  OK(oribi_model_save(model, path));
  oribi_model_free(model);

  static char bytes[65536];
  FILE* file = fopen(path, "rb");
  const size_t size = fread(bytes, 1, sizeof(bytes), file);
  fclose(file);
  for (int from_memory = 0; from_memory < 2; ++from_memory) {
    size_t count = 0;
    const char* name = NULL;
    OK(from_memory ? oribi_model_load_memory(bytes, size, &model) : oribi_model_load(path, &model));
    OK(oribi_model_class_count(model, &count));
    OK(oribi_model_class_name(model, 1, &name));
    CHECK(count == 2 && strcmp(name, names[1]) == 0);
    OK(oribi_model_fit(model, data, NULL, NULL));
    CLOSE(first_weight(model), 0.033919);
    oribi_model_free(model);
  }
  REFUSED(oribi_model_load_memory(bytes, size - 1, &model), "truncated");

  model = new_line(NULL);
  const oribi_array weights[] = {rows(zeros, 1, 1), rows(zeros, 2, 1)};
  OK(oribi_model_save_weights(model, path));
  OK(oribi_model_set_weights(model, weights, 1));
  CHECK(first_weight(model) == 0);
  OK(oribi_model_load_weights(model, path));
  REFUSED(oribi_model_set_weights(model, weights + 1, 1), "(2, 1)");
  CHECK(first_weight(model) == 1);
  remove(path);
  REFUSED(oribi_model_load(path, &model), path);
  oribi_dataset_free(data);
  oribi_model_free(model);
}

static void test_signature(void) {
  const char* columns[] = {"x", "other", "x"};
  const char* classes[] = {"no", "yes", "no"};
  const float pair[] = {5, 1};
  oribi_model* model = new_line("{\"optimizer\": {\"name\": \"sgd\", \"learning_rate\": 0}, \"loss\": \"mse\"}");
  oribi_dataset* data = new_points(&one, &one, 1);
  OK(oribi_dataset_set_column_names(data, columns, 1, NULL, 0));
  OK(oribi_dataset_set_class_names(data, classes, 2));
  OK(oribi_model_fit(model, data, NULL, NULL));
  oribi_dataset_free(data);
  const char* json = NULL;
  OK(oribi_model_signature(model, &json));
  CHECK(strstr(json, "\"columns\":[\"x\"]") != NULL);

  /* Its second column is the model's, and its class 0 is the model's class 1. */
  const oribi_array x = rows(pair, 1, 2);
  const oribi_array y = rows(zeros, 1, 1);
  oribi_history* results = NULL;
  OK(oribi_dataset_create(&x, 1, &y, 1, NULL, 0, &data));
  REFUSED(oribi_dataset_set_column_names(data, columns, 3, NULL, 0), "2 columns");
  OK(oribi_dataset_set_column_names(data, columns + 1, 2, NULL, 0));
  OK(oribi_dataset_set_class_names(data, classes + 1, 2));
  OK(oribi_model_evaluate(model, data, 0, &results));
  CLOSE(result(results, 0, "loss"), 0);
  oribi_history_free(results);
  OK(oribi_dataset_set_class_names(data, columns + 1, 2));
  REFUSED(oribi_model_evaluate(model, data, 0, &results), "other");
  OK(oribi_model_clear_signature(model));
  OK(oribi_model_signature(model, &json));
  CHECK(strstr(json, "yes") == NULL);
  oribi_dataset_free(data);
  oribi_model_free(model);
}

static int stop_after_three(void* user_data, const oribi_history* so_far) {
  *(double*)user_data = result(so_far, row_count(so_far) - 1, "val_loss");
  return row_count(so_far) == 3;
}

static void test_fit(void) {
  const float half = 0.5F;
  const oribi_array weight = rows(zeros, 1, 1);
  oribi_model* model = new_line("{\"optimizer\": \"sgd\", \"loss\": \"mse\", \"metrics\": [\"mae\"]}");
  oribi_dataset* train = new_points(&one, &one, 1);
  oribi_dataset* held_out = new_points(&one, &half, 1);
  oribi_history* history = NULL;
  double seen = 0;
  const oribi_fit_options options = {.struct_size = sizeof(options),
                                     .epochs = 10,
                                     .validation_data = held_out,
                                     .user_data = &seen,
                                     .on_epoch_end = stop_after_three};
  OK(oribi_model_set_weights(model, &weight, 1));
  OK(oribi_model_set_learning_rate(model, 0.25));
  OK(oribi_model_fit(model, train, &options, &history));
  CHECK(row_count(history) == 3);
  CLOSE(result(history, 1, "val_loss"), 0.0625);
  CLOSE(seen, 0.140625);
  CHECK(result(history, 2, "epoch") == 2 && result(history, 2, "learning_rate") == 0.25);
  size_t count = 0;
  const char* name = NULL;
  OK(oribi_history_name_count(history, &count));
  OK(oribi_history_name(history, 3, &name));
  CHECK(count == 4 && strcmp(name, "val_mae") == 0);
  REFUSED(oribi_history_value(history, 0, "accuracy", &seen), "val_loss");
  oribi_history_free(history);
  oribi_dataset_free(train);
  oribi_dataset_free(held_out);
  oribi_model_free(model);
}

static void test_optimizer(void) {
  oribi_model* model = new_line("{\"optimizer\": {\"name\": \"sgd\", \"momentum\": 0.5}, \"loss\": \"mae\"}");
  oribi_dataset* data = new_points(&one, zeros, 1);
  const char* json = NULL;
  double rate = 0;
  OK(oribi_model_set_learning_rate(model, 0.25));
  OK(oribi_model_fit(model, data, NULL, NULL));
  OK(oribi_model_compile(model, "{\"optimizer\": \"current\", \"loss\": \"mae\"}"));
  OK(oribi_model_fit(model, data, NULL, NULL));
  CLOSE(first_weight(model), 1 - 0.25 - (0.125 + 0.25));
  OK(oribi_model_learning_rate(model, &rate));
  OK(oribi_model_optimizer(model, &json));
  CHECK(rate == 0.25 && strstr(json, "\"name\":\"SGD\"") != NULL && strstr(json, "\"momentum\":0.5") != NULL);
  oribi_dataset_free(data);
  oribi_model_free(model);
}

/* Fits from w = 0, which is right, and then from worse ones. Gives the w in the checkpoint. */
static double best_of_fits(const oribi_fit_options* options, int changes_model, const char* path) {
  const float starts[] = {0, 4, INFINITY};
  oribi_dataset* data = new_points(&one, zeros, 1);
  oribi_model* model = NULL;
  for (int i = 0; i < 3; ++i) {
    const oribi_array weight = rows(&starts[i], 1, 1);
    if (i == 0 || changes_model) {
      oribi_model_free(model);
      model = new_line("{\"optimizer\": \"sgd\", \"loss\": \"mse\"}");
    }
    OK(oribi_model_set_weights(model, &weight, 1));
    OK(oribi_model_fit(model, data, options, NULL));
  }
  oribi_model_free(model);
  OK(oribi_model_load(path, &model));
  const double best = first_weight(model);
  oribi_model_free(model);
  oribi_dataset_free(data);
  remove(path);
  return best;
}

static int three_batches(void* data, int64_t step, const char* logs, const oribi_dataset** batch) {
  (void)logs;
  if (step < 3) *batch = data;
  return 0;
}

static int stop_after_two_steps(void* unused, const char* json) {
  (void)unused;
  return strstr(json, "\"step\":2") != NULL;
}

static void test_own_batches_and_callback(void) {
  const float x = 1;
  const float y = -9;
  const char* event = "batch_end";
  oribi_model* model = new_line("{\"optimizer\": {\"name\": \"sgd\", \"learning_rate\": 1}, \"loss\": \"mae\"}");
  oribi_dataset* data = new_points(&x, &y, 1);
  oribi_callback* callback = NULL;
  oribi_history* history = NULL;
  OK(oribi_callback_create_own(&event, 1, stop_after_two_steps, NULL, &callback));
  const oribi_fit_options options = {.struct_size = sizeof(options),
                                     .epochs = 9,
                                     .user_data = data,
                                     .callbacks = &callback,
                                     .callback_count = 1,
                                     .next_batch = three_batches,
                                     .next_validation_batch = three_batches};
  OK(oribi_model_fit(model, data, &options, &history));
  CHECK(result(history, 0, "loss") == 9.5 && result(history, 0, "val_loss") == 8 && first_weight(model) == -1);

  event = "batch_done";
  REFUSED(oribi_callback_create_own(&event, 1, stop_after_two_steps, NULL, &callback), "batch_done");
  INVALID(oribi_callback_create_scheduler(NULL, NULL, 0, &callback), "schedule");
  INVALID(oribi_model_evaluate_batches(model, three_batches, model, &history), "a batch");
  INVALID(oribi_write_summary("logs", "scalar", "loss", NULL, 0), "values");
  REFUSED(oribi_dataset_view(data, "augment", "{\"transforms\": [{\"name\": \"shift\"}]}", &data), "needs pixels");
  REFUSED(oribi_history_create("{\"epoch\": [0], \"learning_rate\": [], \"seconds\": [1]}", &history), "0 values");
  oribi_history_free(history);
  oribi_callback_free(callback);
  oribi_dataset_free(data);
  oribi_model_free(model);
}

static void test_best_checkpoint(void) {
  char path[] = "oribi-c-api-XXXXXX";
  char entry[200];
  char list[202];
  oribi_callback* callback = NULL;
  close(mkstemp(path));
  snprintf(entry, sizeof(entry),
           "{\"name\": \"ModelCheckpoint\", \"filepath\": \"%s\", \"monitor\": \"loss\", \"save_best_only\": true}",
           path);
  snprintf(list, sizeof(list), "[%s]", entry);
  OK(oribi_callback_create(entry, &callback));
  const oribi_fit_options by_json = {.struct_size = sizeof(by_json), .callbacks_json = list};
  const oribi_fit_options by_handle = {.struct_size = sizeof(by_handle), .callbacks = &callback, .callback_count = 1};
  CHECK(best_of_fits(&by_json, 0, path) == 0);
  CHECK(best_of_fits(&by_handle, 1, path) == 0);
  oribi_callback_free(callback);
  REFUSED(oribi_callback_create("{\"name\": \"EarlyStopping\", \"patiense\": 1}", &callback), "'patiense'");
}

static void test_evaluate(void) {
  const float a[] = {1, 2, 3, 4};
  const float sample_weights[] = {2, 0};
  const oribi_array inputs[] = {rows(a, 2, 2), rows(zeros, 2, 2)};
  const oribi_array targets[] = {rows(zeros, 2, 2), rows(zeros, 2, 1)};
  const oribi_array weights = {(void*)sample_weights, ORIBI_FLOAT32, 1, {2}};
  oribi_model* model = new_sum_and_gap();
  oribi_dataset* data = NULL;
  oribi_history* results = NULL;
  OK(oribi_dataset_create(inputs, 2, targets, 2, &weights, 1, &data));
  REFUSED(oribi_model_evaluate(model, data, 0, &results), "compile");
  OK(oribi_model_compile(model,
                         "{\"loss\": \"mse\", \"outputs\": [{\"name\": \"gap\", \"loss_weight\": 10,"
                         " \"loss\": {\"name\": \"huber\", \"delta\": 2}}]}"));
  OK(oribi_model_evaluate(model, data, 1, &results));
  CLOSE(result(results, 0, "loss"), 2.5 + 10 * 4);
  oribi_history_free(results);
  oribi_dataset_free(data);
  oribi_model_free(model);
}

static int ask_to_interrupt(void* model, int64_t epoch, int64_t step, int64_t steps) {
  CHECK(epoch == 0 && step > 0 && steps == 64);
  return model == NULL ? 1 : oribi_model_interrupt(model);
}

static void test_interrupt(void) {
  float x[64];
  for (int i = 0; i < 64; ++i) x[i] = 1;
  oribi_dataset* data = new_points(x, zeros, 64);
  for (int by_call = 0; by_call < 2; ++by_call) {
    oribi_model* model = new_line("{\"optimizer\": \"sgd\", \"loss\": \"mse\"}");
    oribi_history* history = NULL;
    int interrupted = 0;
    oribi_fit_options options = {.struct_size = sizeof(options),
                                 .batch_size = 1,
                                 .user_data = by_call ? model : NULL,
                                 .on_progress = ask_to_interrupt};
    OK(oribi_model_fit(model, data, &options, &history));
    OK(oribi_history_interrupted(history, &interrupted));
    CHECK(interrupted && row_count(history) == 0);
    options.on_progress = NULL;
    options.resume = 1;
    OK(oribi_model_fit(model, data, &options, NULL));
    CLOSE(first_weight(model), pow(0.98, 64));
    oribi_history_free(history);
    oribi_model_free(model);
  }
  oribi_dataset_free(data);
}

/* Running sums of the steps 1, 2, both ways and from two starts. */
static void test_sequences(void) {
  const int64_t shape[] = {2, 1};
  oribi_node* inputs[] = {NULL, new_input(1, NULL), new_input(1, NULL)};
  oribi_node* sums = NULL;
  oribi_layer* inner = NULL;
  oribi_layer* layer = NULL;
  oribi_model* model = NULL;
  OK(oribi_input_create(shape, 2, ORIBI_FLOAT32, NULL, &inputs[0]));
  OK(oribi_layer_create("SimpleRNN",
                        "{\"units\": 1, \"activation\": null, \"kernel_initializer\": \"ones\", "
                        "\"recurrent_initializer\": \"ones\"}",
                        &inner));
  REFUSED(oribi_layer_wrap("Dense", NULL, &inner, 1, &layer), "TimeDistributed");
  INVALID(oribi_layer_wrap("RNN", NULL, NULL, 0, &layer), "0 layers");
  OK(oribi_layer_wrap("Bidirectional", NULL, &inner, 1, &layer));
  INVALID(oribi_layer_call(layer, inputs, 1, "{\"arguments\": [\"initial_state\"]}", &sums, 1), "first input");
  OK(oribi_layer_call(layer, inputs, 3, "{\"arguments\": [\"initial_state\", \"initial_state\"]}", &sums, 1));
  OK(oribi_layer_reset_state(layer));
  OK(oribi_model_create_functional(inputs, 3, &sums, 1, NULL, &model));
  float values[] = {1, 2, 10, 20, 0, 0};
  const oribi_array x[] = {{values, ORIBI_FLOAT32, 3, {1, 2, 1}}, rows(values + 2, 1, 1), rows(values + 3, 1, 1)};
  const oribi_array y = rows(values + 4, 1, 2);
  OK(oribi_model_predict_into(model, x, 3, &y, 1));
  CHECK(values[4] == 13 && values[5] == 23);
  oribi_stream* stream = NULL;
  REFUSED(oribi_stream_create(model, 0, 0, 0, &stream), "cannot be streamed");
  for (int i = 0; i < 3; ++i) oribi_node_free(inputs[i]);
  oribi_node_free(sums);
  oribi_layer_free(inner);
  oribi_layer_free(layer);
  oribi_model_free(model);
}

static const char* test_device(void) {
  const char* const device = getenv("ORIBI_TEST_DEVICE");
  return device == NULL ? "cpu" : device;
}

static void test_streams(void) {
  oribi_model* model = NULL;
  OK(oribi_model_create_sequential(NULL, NULL, &model));
  add(model, "SimpleRNN",
      "{\"units\": 1, \"activation\": \"linear\", \"kernel_initializer\": \"ones\", "
      "\"recurrent_initializer\": \"ones\", \"input_shape\": [4, 1]}");
  oribi_stream* streams[2] = {NULL, NULL};
  OK(oribi_stream_create(model, 0, 0, 0, &streams[0]));
  oribi_model_free(model);
  float values[] = {2, 0};
  const oribi_array x = rows(values, 1, 1);
  const oribi_array y = rows(values + 1, 1, 1);
  const long before = allocations_so_far();
  for (int i = 0; i < 3; ++i) OK(oribi_stream_step_into(streams[0], &x, 1, &y, 1));
  CHECK(values[1] == 6);
  /* A GPU's stream records its graph in the first step. */
  if (strcmp(test_device(), "cpu") == 0) CHECK(allocations_so_far() == before);
  OK(oribi_stream_copy(streams[0], &streams[1]));
  OK(oribi_stream_reset(streams[0]));
  for (int i = 0; i < 2; ++i) {
    OK(oribi_stream_step_into(streams[i], &x, 1, &y, 1));
    CHECK(values[1] == (i == 0 ? 2.0F : 8.0F));
    oribi_stream_free(streams[i]);
  }
}

/* A new head on a frozen layer of a model that is gone, and that model nested in another. */
static void test_reuse(void) {
  oribi_model* base = new_line(NULL);
  oribi_layer* layer = NULL;
  oribi_node* input = NULL;
  oribi_node* features = NULL;
  size_t count = 0;
  const char* name = NULL;
  OK(oribi_model_layer_count(base, &count));
  OK(oribi_model_layer(base, 0, &layer));
  OK(oribi_model_input(base, 0, &input));
  oribi_model_free(base);
  OK(oribi_layer_name(layer, &name));
  CHECK(count == 1 && strcmp(name, "w") == 0);
  OK(oribi_layer_set_trainable(layer, 0));
  OK(oribi_layer_output(layer, 0, &features));
  oribi_layer_free(layer);
  oribi_node* head = apply("Dense", "{\"units\": 1, \"kernel_initializer\": \"ones\"}", &features, 1);
  OK(oribi_model_create_functional(&input, 1, &head, 1, NULL, &base));

  oribi_model* outer = NULL;
  oribi_history* history = NULL;
  oribi_dataset* data = new_points(&one, zeros, 1);
  const oribi_fit_options options = {.struct_size = sizeof(options), .epochs = 2};
  OK(oribi_model_as_layer(base, &layer));
  INVALID(oribi_model_add(base, layer), "no Sequential");
  OK(oribi_model_create_sequential(NULL, NULL, &outer));
  OK(oribi_model_add(outer, layer));
  OK(oribi_model_compile(outer, "{\"optimizer\": \"sgd\", \"loss\": \"mae\"}"));
  OK(oribi_model_fit(outer, data, &options, &history));
  CLOSE(result(history, 1, "loss"), 0.98);
  CHECK(first_weight(base) == 1);
  oribi_history_free(history);
  oribi_dataset_free(data);
  oribi_layer_free(layer);
  oribi_node_free(input);
  oribi_node_free(features);
  oribi_node_free(head);
  oribi_model_free(base);
  oribi_model_free(outer);
}

static void test_bad_arguments(void) {
  oribi_model* model = new_line("{\"loss\": \"mse\"}");
  oribi_dataset* data = new_points(&one, zeros, 1);
  oribi_layer* layer = NULL;
  float y[2] = {0};
  const oribi_array x = rows(&one, 1, 1);
  const oribi_array output = rows(y, 1, 1);
  const oribi_array bad[] = {{NULL, ORIBI_FLOAT32, 2, {1, 1}},
                             {y, 17, 2, {1, 1}},
                             {y, ORIBI_FLOAT32, 9, {1, 1}},
                             {y, ORIBI_FLOAT32, 2, {ORIBI_ANY_SIZE, 1}},
                             {y, ORIBI_FLOAT32, 2, {INT64_MAX, INT64_MAX}},
                             {(char*)y + 1, ORIBI_FLOAT32, 2, {1, 1}}};
  for (size_t i = 0; i < sizeof(bad) / sizeof(bad[0]); ++i) {
    OK(oribi_model_predict_into(model, &x, 1, &output, 1));
    INVALID(oribi_model_predict_into(model, &bad[i], 1, &output, 1), "inputs[0]: ");
  }
  const oribi_array wide = rows(y, 1, 2);
  REFUSED(oribi_model_predict_into(model, &wide, 1, &output, 1), "(None, 1)");
  REFUSED(oribi_model_predict_into(model, &x, 1, &wide, 1), "(1, 2)");
  REFUSED(oribi_model_predict_into(model, NULL, 0, &output, 1), "input");
  INVALID(oribi_model_predict_into(model, NULL, 1, &output, 1), "inputs is null");
  INVALID(oribi_model_predict_into(model, &x, (size_t)-1, &output, 1), "count");
  INVALID(oribi_model_predict_into((const oribi_model*)data, &x, 1, &output, 1), "right kind");
  INVALID(oribi_model_load(NULL, &model), "path is null");
  INVALID(oribi_model_load("m", NULL), "model is null");
  INVALID(oribi_model_fit(model, NULL, NULL, NULL), "data is null");
  oribi_model_free(NULL);

  REFUSED(oribi_layer_create("Dence", NULL, &layer), "Dence");
  REFUSED(oribi_layer_create("Dense", NULL, &layer), "units");
  REFUSED(oribi_layer_create("Dense", "{\"units\": 1, \"activaton\": \"relu\"}", &layer), "'activaton'");
  REFUSED(oribi_layer_create("Dense", "{units: 1}", &layer), "config_json");
  REFUSED(oribi_model_compile(model, "{\"loss\": \"mse\", \"optimiser\": \"sgd\"}"), "'optimiser'");
  REFUSED(oribi_model_compile(model, "{\"loss\": \"mse\", \"optimizer\": {\"name\": \"sgd\", \"lr\": 1}}"), "'lr'");
  CHECK(layer == NULL);

  struct {
    oribi_fit_options known;
    int64_t later_field;
  } newer = {{.struct_size = sizeof(newer)}, 0};
  OK(oribi_model_fit(model, data, &newer.known, NULL));
  newer.later_field = 1;
  INVALID(oribi_model_fit(model, data, &newer.known, NULL), "this version");
  newer.known.struct_size = 0;
  INVALID(oribi_model_fit(model, data, &newer.known, NULL), "struct_size");

  const char* text = NULL;
  fail_allocations_after(0);
  const oribi_status status = oribi_model_summary(model, &text);
  fail_allocations_after(-1);
  CHECK(is_refusal(status, ORIBI_OUT_OF_MEMORY, "out of memory"));
  oribi_dataset_free(data);
  oribi_model_free(model);
}

static void count_notice(void* count, const char* line) { *(int*)count += strstr(line, "starts again") != NULL; }

static void test_notices(void) {
  int count = 0;
  oribi_model* model = new_line("{\"loss\": \"mse\"}");
  oribi_dataset* many = new_points(zeros, zeros, 64);
  oribi_dataset* few = new_points(zeros, zeros, 2);
  const oribi_fit_options first = {.struct_size = sizeof(first), .batch_size = 1, .on_progress = ask_to_interrupt};
  const oribi_fit_options second = {.struct_size = sizeof(second), .resume = 1};
  OK(oribi_set_notice_handler(count_notice, &count));
  OK(oribi_model_fit(model, many, &first, NULL));
  OK(oribi_model_fit(model, few, &second, NULL));
  OK(oribi_set_notice_handler(NULL, NULL));
  CHECK(count == 1);
  oribi_dataset_free(many);
  oribi_dataset_free(few);
  oribi_model_free(model);
}

static int count_and_interrupt(void* count) { return ++*(int*)count; }

static void test_interrupt_check(void) {
  int asked = 0;
  int interrupted = 0;
  const oribi_array x = rows(zeros, 64, 1);
  const oribi_fit_options options = {.struct_size = sizeof(options), .batch_size = 1};
  oribi_model* model = new_line("{\"loss\": \"mse\"}");
  oribi_dataset* data = new_points(zeros, zeros, 64);
  oribi_arrays* outputs = NULL;
  oribi_history* history = NULL;
  OK(oribi_set_interrupt_check(count_and_interrupt, &asked));
  CHECK(oribi_model_predict(model, &x, 1, 1, &outputs) == ORIBI_INTERRUPTED && asked == 1);
  CHECK(oribi_model_predict_dataset(model, data, 1, &outputs) == ORIBI_INTERRUPTED && asked == 2);
  CHECK(oribi_model_evaluate(model, data, 1, &history) == ORIBI_INTERRUPTED && asked == 3);
  CHECK(outputs == NULL && history == NULL);
  OK(oribi_model_fit(model, data, &options, &history));
  OK(oribi_history_interrupted(history, &interrupted));
  CHECK(interrupted);
  OK(oribi_set_interrupt_check(NULL, NULL));
  OK(oribi_model_predict(model, &x, 1, 1, &outputs));
  oribi_arrays_free(outputs);
  oribi_history_free(history);
  oribi_dataset_free(data);
  oribi_model_free(model);
}

static void test_strings(void) {
  const char* texts[] = {"b a B", "c b a"};
  const oribi_array x = {texts, ORIBI_STRING, 1, {2}};
  int64_t numbers[6];
  oribi_array output = {numbers, ORIBI_INT64, 2, {2, 3}};
  oribi_layer* words = NULL;
  oribi_dataset* data = NULL;
  oribi_model* model = NULL;
  oribi_arrays* tokens = NULL;
  OK(oribi_layer_create("TextVectorization", "{\"output_sequence_length\": 3}", &words));
  OK(oribi_dataset_create(&x, 1, NULL, 0, NULL, 0, &data));
  OK(oribi_layer_adapt(words, data));
  OK(oribi_model_create_sequential(NULL, NULL, &model));
  OK(oribi_model_add(model, words));
  OK(oribi_model_predict_into(model, &x, 1, &output, 1));
  CHECK(numbers[0] == 2 && numbers[1] == 3 && numbers[2] == 2 && numbers[3] == 4);
  OK(oribi_layer_vocabulary(words, &tokens));
  OK(oribi_arrays_get(tokens, 0, &output));
  CHECK(output.dtype == ORIBI_STRING && output.shape[0] == 5 && strcmp(((const char**)output.data)[4], "c") == 0);
  texts[1] = NULL;
  INVALID(oribi_model_predict(model, &x, 1, 0, &tokens), "inputs[0]: a string is null");
  oribi_arrays_free(tokens);
  oribi_model_free(model);
  oribi_dataset_free(data);
  oribi_layer_free(words);
}

static void test_applications(void) {
  unsigned char pixels[4][32 * 32 * 3];
  const int32_t labels[] = {0, 1, 0, 1};
  const oribi_array x = {pixels, ORIBI_UINT8, 4, {4, 32, 32, 3}};
  const oribi_array y = {(void*)labels, ORIBI_INT32, 1, {4}};
  oribi_fit_options fit = {.struct_size = sizeof(oribi_fit_options)};
  oribi_model* base = NULL;
  oribi_model* model = NULL;
  oribi_dataset* pictures = NULL;
  oribi_dataset* data = NULL;
  oribi_history* history = NULL;
  double accuracy = 0;
  for (int i = 0; i < 4; ++i) memset(pixels[i], 200 * labels[i], sizeof(pixels[i]));
  REFUSED(oribi_application_create("resnet18", "{\"classes\": 3}", &base), "1000 classes");
  OK(oribi_model_create_sequential(NULL, NULL, &base));
  add(base, "AveragePooling2D", "{\"pool_size\": 8, \"input_shape\": [32, 32, 3]}");
  OK(oribi_dataset_create(&x, 1, &y, 1, NULL, 0, &pictures));
  INVALID(oribi_prepare_fine_tuning("resnet18", base, pictures, NULL, &fit, &data, &model), "name and base");
  OK(oribi_prepare_fine_tuning(NULL, base, pictures, "{\"epochs\": 2}", &fit, &data, &model));
  OK(oribi_model_fit(model, data, &fit, &history));
  OK(oribi_history_value(history, 1, "accuracy", &accuracy));
  CHECK(accuracy == 1);
  oribi_history_free(history);
  oribi_dataset_free(data);
  oribi_dataset_free(pictures);
  oribi_model_free(model);
  oribi_model_free(base);
}

int main(void) {
  if (oribi_set_setting("device", test_device()) != ORIBI_OK) {
    printf("SKIPPED: %s\n", oribi_last_error());
    return 77;
  }
  test_settings();
  test_description();
  test_prediction();
  test_saving();
  test_signature();
  test_fit();
  test_optimizer();
  test_own_batches_and_callback();
  test_best_checkpoint();
  test_evaluate();
  test_interrupt();
  test_reuse();
  test_bad_arguments();
  test_sequences();
  test_streams();
  test_notices();
  test_interrupt_check();
  test_strings();
  test_applications();
  printf("%d checks, %d failed\n", checks, failures);
  return failures == 0 ? 0 : 1;
}
