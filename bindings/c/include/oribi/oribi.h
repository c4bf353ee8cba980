/* oribi's C API, for C99 and for other languages.
 *
 * - A function that can fail returns a status. It gives its results through its last arguments, and only on success.
 * - Text is UTF-8. Text that is given back belongs to the handle that it came from, and lasts until that is freed.
 * - Each handle that is given back is freed once, in any order. Freeing NULL does nothing.
 * - Many threads may predict with one model at once. Nothing that changes the model may run beside them.
 * - Callbacks must return: they may not longjmp out.
 */
#ifndef ORIBI_ORIBI_H
#define ORIBI_ORIBI_H

/* NOLINTBEGIN(modernize-deprecated-headers) */
#include <stddef.h>
#include <stdint.h>
/* NOLINTEND(modernize-deprecated-headers) */

#include "oribi/export.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Errors and settings */

typedef int32_t oribi_status;
enum {
  ORIBI_OK = 0,
  ORIBI_ERROR = 1,            /* A file, the data, a configuration or a device was refused. */
  ORIBI_INVALID_ARGUMENT = 2, /* A null pointer, a handle of another kind, or an index or count out of range. */
  ORIBI_OUT_OF_MEMORY = 3,
  ORIBI_INTERNAL_ERROR = 4, /* Any other C++ exception. */
  ORIBI_INTERRUPTED = 5,    /* See oribi_set_interrupt_check. */
  ORIBI_UNAVAILABLE = 6     /* A data set or weights are not on this machine, and could not be downloaded. */
};

/* The cause of this thread's last failure, or "". It lasts until the thread's next one. */
ORIBI_API const char* oribi_last_error(void);
/* Such as "0.1.0". */
ORIBI_API const char* oribi_version(void);

/* Process-wide settings, as ORIBI_FLAGS takes them: ("device", "cuda"), ("threads", "4"), ("deterministic", "true"). */
ORIBI_API oribi_status oribi_set_setting(const char* name, const char* value);
/* The text lasts as long as the process. */
ORIBI_API oribi_status oribi_get_setting(const char* name, const char** value);
/* Several at once, or none if one is refused: {"device": "cuda", "threads": 4}. */
ORIBI_API oribi_status oribi_configure(const char* settings_json);
/* Shuts out ORIBI_FLAGS, ~/.oribirc and ORIBI_CPU_TARGET, so that users cannot break an app. Call it first. */
ORIBI_API oribi_status oribi_ignore_user_settings(void);
/* All of them in that form. This text, and that of the next two, also lasts as long as the process. */
ORIBI_API oribi_status oribi_list_settings(const char** json);
/* The CPU, then each other device: [{"name", "hardware", "memory_bytes", "compute_capability"}]. */
ORIBI_API oribi_status oribi_list_devices(const char** json);
/* What `oribi doctor --json` prints, with "text" for people. A fault is no failure of the call, but a finding that may
 * make "ok" false. `options_json` is NULL, or such as {"require": ["cuda"], "bench": true, "timeout": 60}. */
ORIBI_API oribi_status oribi_doctor(const char* options_json, const char** json);
/* Fixes later initial weights, dropout and shuffling. It is 0 until this is called. */
ORIBI_API oribi_status oribi_set_random_seed(uint64_t seed);
/* Notices go to standard error unless there is a handler. It may run on any thread, and must not call oribi. */
ORIBI_API oribi_status oribi_set_notice_handler(void (*handler)(void* user_data, const char* line), void* user_data);
/* For this thread alone. Calls that go through many samples or download them ask `check`, which may be NULL, about
 * twenty times a second. Anything but 0 ends a fit as oribi_model_interrupt does, and others with ORIBI_INTERRUPTED. */
ORIBI_API oribi_status oribi_set_interrupt_check(int (*check)(void* user_data), void* user_data);

/* Arrays */

typedef int32_t oribi_dtype;
enum { ORIBI_FLOAT32 = 0, ORIBI_FLOAT64 = 1, ORIBI_INT32 = 2, ORIBI_INT64 = 3, ORIBI_UINT8 = 4 };
enum { ORIBI_STRING = 5 }; /* Each value is a `const char*`. oribi copies the strings. */
enum { ORIBI_MAX_RANK = 8, ORIBI_ANY_SIZE = -1 };

/* Describes dense row-major values in host memory, and does not own them: {pixels, ORIBI_UINT8, 4, {1, 28, 28, 1}}.
 * oribi writes only to the outputs of the two _into functions, so any other `data` may be cast from const. */
typedef struct oribi_array {
  void* data;
  oribi_dtype dtype;
  int32_t rank;
  int64_t shape[ORIBI_MAX_RANK];
} oribi_array;

/* A list of arrays whose memory is oribi's. */
typedef struct oribi_arrays oribi_arrays;
ORIBI_API oribi_status oribi_arrays_count(const oribi_arrays* arrays, size_t* count);
/* Its data lasts until the list is freed. */
ORIBI_API oribi_status oribi_arrays_get(const oribi_arrays* arrays, size_t index, oribi_array* array);
ORIBI_API void oribi_arrays_free(oribi_arrays* arrays);

/* Loading, saving and describing a model */

typedef struct oribi_model oribi_model;

/* The content decides the format. Keras's files need the library oribi_keras. */
ORIBI_API oribi_status oribi_model_load(const char* path, oribi_model** model);
/* The bytes are not needed afterwards. */
ORIBI_API oribi_status oribi_model_load_memory(const void* bytes, size_t size, oribi_model** model);
/* The extension decides the format. If it fails, an older file stays whole. */
ORIBI_API oribi_status oribi_model_save(const oribi_model* model, const char* path);
ORIBI_API void oribi_model_free(oribi_model* model);

ORIBI_API oribi_status oribi_model_input_count(const oribi_model* model, size_t* count);
ORIBI_API oribi_status oribi_model_output_count(const oribi_model* model, size_t* count);
/* `data` is NULL. The batch axis, and any that the model leaves open, is ORIBI_ANY_SIZE. */
ORIBI_API oribi_status oribi_model_input_shape(const oribi_model* model, size_t index, oribi_array* shape);
ORIBI_API oribi_status oribi_model_output_shape(const oribi_model* model, size_t index, oribi_array* shape);
ORIBI_API oribi_status oribi_model_input_name(const oribi_model* model, size_t index, const char** name);
ORIBI_API oribi_status oribi_model_output_name(const oribi_model* model, size_t index, const char** name);
/* 0 if the classes have no names. */
ORIBI_API oribi_status oribi_model_class_count(const oribi_model* model, size_t* count);
ORIBI_API oribi_status oribi_model_class_name(const oribi_model* model, size_t index, const char** name);
ORIBI_API oribi_status oribi_model_set_class_names(oribi_model* model, const char* const* names, size_t count);
/* What it knows of its data, as a model file has it, or null: {"inputs": [{"columns", "resizing", "preprocessing"}],
 * "target_columns", "class_names"}. Data sets are brought into that form, and arrays are resized and preprocessed. */
ORIBI_API oribi_status oribi_model_signature(const oribi_model* model, const char** json);
/* Makes it forget all that, for a new task. */
ORIBI_API oribi_status oribi_model_clear_signature(oribi_model* model);
/* A table of the layers. */
ORIBI_API oribi_status oribi_model_summary(const oribi_model* model, const char** text);
/* "cpu", "cuda:N" or "openclP:D". */
ORIBI_API oribi_status oribi_model_device(const oribi_model* model, const char** name);

/* Copies, in Keras's order. */
ORIBI_API oribi_status oribi_model_get_weights(const oribi_model* model, oribi_arrays** weights);
/* These two change nothing if they fail. */
ORIBI_API oribi_status oribi_model_set_weights(oribi_model* model, const oribi_array* weights, size_t count);
ORIBI_API oribi_status oribi_model_load_weights(oribi_model* model, const char* path);
/* The weights and all training state, from a .safetensors file of this model as it is compiled. */
ORIBI_API oribi_status oribi_model_load_checkpoint(oribi_model* model, const char* path);
ORIBI_API oribi_status oribi_model_save_weights(const oribi_model* model, const char* path);

/* Prediction. Inputs may be of any type. */

/* Runs the inputs as one batch into the caller's buffers, which have the outputs' types and shapes. Once a thread has
 * predicted with these shapes, it allocates nothing, wherever the buffers lie. */
ORIBI_API oribi_status oribi_model_predict_into(const oribi_model* model, const oribi_array* inputs, size_t input_count,
                                                const oribi_array* outputs, size_t output_count);
/* Any number of samples, `batch_size` at a time (0 is 32), into new arrays. */
ORIBI_API oribi_status oribi_model_predict(const oribi_model* model, const oribi_array* inputs, size_t input_count,
                                           int64_t batch_size, oribi_arrays** outputs);
/* The gradient by each input of sum(outputs * upstream), where `upstream` has an array for each output. The inputs are
 * one batch, and the gradients are by what the layers get: after any resizing and preprocessing of the signature. */
ORIBI_API oribi_status oribi_model_input_gradients(const oribi_model* model, const oribi_array* inputs,
                                                   size_t input_count, const oribi_array* upstream,
                                                   size_t upstream_count, oribi_arrays** gradients);

/* Streams feed a model a sequence piece by piece. Each owns its state, and serves one thread at a time. */

typedef struct oribi_stream oribi_stream;

/* `batch_size`, `steps` and `context` are those of C++'s StreamOptions; 0 is the default. */
ORIBI_API oribi_status oribi_stream_create(const oribi_model* model, int64_t batch_size, int64_t steps, int64_t context,
                                           oribi_stream** stream);
/* It goes on from the same place. */
ORIBI_API oribi_status oribi_stream_copy(const oribi_stream* stream, oribi_stream** copy);
/* The buffers have the model's own types. On the CPU, it allocates and locks nothing. */
ORIBI_API oribi_status oribi_stream_step_into(oribi_stream* stream, const oribi_array* inputs, size_t input_count,
                                              const oribi_array* outputs, size_t output_count);
/* From inputs of any type, into new arrays. */
ORIBI_API oribi_status oribi_stream_step(oribi_stream* stream, const oribi_array* inputs, size_t input_count,
                                         oribi_arrays** outputs);
ORIBI_API oribi_status oribi_stream_reset(oribi_stream* stream);
ORIBI_API void oribi_stream_free(oribi_stream* stream);

/* Building a model. It keeps what it needs, so layers and nodes may be freed once they have been used. */

typedef struct oribi_layer oribi_layer;
/* Stands for a tensor while a model is put together. */
typedef struct oribi_node oribi_node;

/* By Keras's class name and arguments: ("Dense", "{\"units\": 10, \"activation\": \"softmax\"}"). Every layer also
 * takes "name", "trainable" and, to be the first of a Sequential, "input_shape". That may also be an "InputLayer", with
 * "shape" and "dtype". `config_json` may be NULL. */
ORIBI_API oribi_status oribi_layer_create(const char* type, const char* config_json, oribi_layer** layer);
/* The same for a layer around others: "TimeDistributed" and "RNN" take one, "Bidirectional" one or two, of which it
 * makes copies, and "StackedRNNCells" any number. */
ORIBI_API oribi_status oribi_layer_wrap(const char* type, const char* config_json, oribi_layer* const* inner,
                                        size_t inner_count, oribi_layer** layer);
/* For nesting a model in another, with which it then shares its weights. */
ORIBI_API oribi_status oribi_model_as_layer(const oribi_model* model, oribi_layer** layer);
ORIBI_API oribi_status oribi_model_layer_count(const oribi_model* model, size_t* count);
ORIBI_API oribi_status oribi_model_layer(const oribi_model* model, size_t index, oribi_layer** layer);
ORIBI_API oribi_status oribi_model_get_layer(const oribi_model* model, const char* name, oribi_layer** layer);
ORIBI_API oribi_status oribi_layer_name(const oribi_layer* layer, const char** name);
/* As Keras describes it: {"class_name": "Dense", "config": {"units": 10, "name": "dense", "trainable": true, ...}}. */
ORIBI_API oribi_status oribi_layer_config(const oribi_layer* layer, const char** json);
/* Of a TextVectorization or a lookup: one array, of its tokens by their numbers. */
ORIBI_API oribi_status oribi_layer_vocabulary(const oribi_layer* layer, oribi_arrays** tokens);
/* As those of a model. */
ORIBI_API oribi_status oribi_layer_get_weights(const oribi_layer* layer, oribi_arrays** weights);
ORIBI_API oribi_status oribi_layer_set_weights(oribi_layer* layer, const oribi_array* weights, size_t count);
ORIBI_API oribi_status oribi_layer_set_trainable(oribi_layer* layer, int trainable);
/* Of a stateful layer, or of those in a model. */
ORIBI_API oribi_status oribi_layer_reset_state(oribi_layer* layer);
ORIBI_API void oribi_layer_free(oribi_layer* layer);

/* `shape` is that of one sample, and may hold ORIBI_ANY_SIZE. `name` may be NULL. */
ORIBI_API oribi_status oribi_input_create(const int64_t* shape, size_t rank, oribi_dtype dtype, const char* name,
                                          oribi_node** input);
/* Gives a node for each of the layer's outputs. `options_json` is NULL, or may fix the mode, name the last inputs and
   give constants: {"training": false, "arguments": ["attention_mask"], "constants": {"use_causal_mask": true}}. */
ORIBI_API oribi_status oribi_layer_call(oribi_layer* layer, oribi_node* const* inputs, size_t input_count,
                                        const char* options_json, oribi_node** outputs, size_t output_count);
/* The same, where the number of outputs is not known: `outputs` stands for all of them. */
ORIBI_API oribi_status oribi_layer_call_all(oribi_layer* layer, oribi_node* const* inputs, size_t input_count,
                                            const char* options_json, oribi_node** outputs);
/* For a new model made of part of another: its inputs and outputs, and what one of its layers gives. */
ORIBI_API oribi_status oribi_model_input(const oribi_model* model, size_t index, oribi_node** input);
ORIBI_API oribi_status oribi_model_output(const oribi_model* model, size_t index, oribi_node** output);
ORIBI_API oribi_status oribi_layer_output(const oribi_layer* layer, size_t index, oribi_node** output);
ORIBI_API oribi_status oribi_layer_outputs(const oribi_layer* layer, oribi_node** outputs);
/* How many tensors a node stands for, and one of them. */
ORIBI_API oribi_status oribi_node_count(const oribi_node* node, size_t* count);
ORIBI_API oribi_status oribi_node_get(const oribi_node* node, size_t index, oribi_node** one);
/* Of a single tensor: {"name", "dtype", "shape"}, with null for the batch and for open lengths. */
ORIBI_API oribi_status oribi_node_describe(const oribi_node* node, const char** json);
ORIBI_API void oribi_node_free(oribi_node* node);

/* Without an `input`, which may be NULL, the model takes its shape from the first data. So may `name` be. */
ORIBI_API oribi_status oribi_model_create_sequential(const oribi_node* input, const char* name, oribi_model** model);
/* For a Sequential, new or loaded. */
ORIBI_API oribi_status oribi_model_add(oribi_model* model, const oribi_layer* layer);
ORIBI_API oribi_status oribi_model_create_functional(oribi_node* const* inputs, size_t input_count,
                                                     oribi_node* const* outputs, size_t output_count, const char* name,
                                                     oribi_model** model);
/* For one whose inputs or outputs are a dictionary: {"inputs": ["title", "body"], "outputs": []}. The keys are saved
 * with it, and those of the outputs become their names. */
ORIBI_API oribi_status oribi_model_set_keys(oribi_model* model, const char* keys_json);
ORIBI_API oribi_status oribi_model_keys(const oribi_model* model, const char** json);

/* Data sets */

typedef struct oribi_dataset oribi_dataset;

/* Row i of each array is sample i. There are no sample weights, or one array for all outputs, or one for each. The
 * values are not copied, and must last until the data set is freed. */
ORIBI_API oribi_status oribi_dataset_create(const oribi_array* inputs, size_t input_count, const oribi_array* targets,
                                            size_t target_count, const oribi_array* sample_weights,
                                            size_t sample_weight_count, oribi_dataset** dataset);
/* "mnist", "fashion_mnist", "cifar10", "cifar100", "imdb" or "fortunes". `options_json` is NULL, or has the C++
 * function's options: {"directory": "data", "limit": 1000}. */
ORIBI_API oribi_status oribi_dataset_load(const char* name, const char* options_json, oribi_dataset** train,
                                          oribi_dataset** test);
/* The user's own files, by "image_folder", "text_folder" or "csv": ("image_folder", "pets", "{\"image_size\": 96}"). */
ORIBI_API oribi_status oribi_dataset_read(const char* loader, const char* path, const char* options_json,
                                          oribi_dataset** dataset);
/* A view of the samples with these numbers. It needs the caller's arrays for as long as `dataset` would. */
ORIBI_API oribi_status oribi_dataset_select(const oribi_dataset* dataset, const int64_t* indices, size_t count,
                                            oribi_dataset** selection);
/* Likewise a view that oribi_model_fit cuts into batches of like length. `options_json` is NULL, or has "lengths" and
 * the padding's "value". */
ORIBI_API oribi_status oribi_dataset_bucket(const oribi_dataset* dataset, const char* options_json,
                                            oribi_dataset** bucketed);
/* Likewise the view that a method of C++'s Dataset gives: "batch" with {"batch_size"}, "cache", "prefetch" with
 * {"workers"}, "shuffle" with {"seed"}, or "augment" with such as {"transforms": [{"name": "shift", "pixels": 3}]}. */
ORIBI_API oribi_status oribi_dataset_view(const oribi_dataset* dataset, const char* method, const char* options_json,
                                          oribi_dataset** view);
/* A PNG that shows what its augmentation does. `options_json` is NULL, or has "rows", "columns" and "seed". */
ORIBI_API oribi_status oribi_dataset_save_contact_sheet(const oribi_dataset* dataset, const char* path,
                                                        const char* options_json);
/* Windows over a series: {"sequence_length": 24}, and perhaps "sequence_stride" and "sampling_rate". `targets` may be
 * NULL. The values are not copied. */
ORIBI_API oribi_status oribi_dataset_timeseries(const oribi_array* series, const oribi_array* targets,
                                                const char* options_json, oribi_dataset** dataset);
/* Gives one array. `options_json` is NULL, or has Keras's "maxlen", "padding", "truncating" and "value". */
ORIBI_API oribi_status oribi_pad_sequences(const oribi_array* sequences, size_t count, const char* options_json,
                                           oribi_arrays** padded);
/* Gives one array, of (height, width, channels). `options_json` is NULL, or has the C++ function's options. */
ORIBI_API oribi_status oribi_load_image(const char* path, const char* options_json, oribi_arrays** picture);
ORIBI_API void oribi_dataset_free(oribi_dataset* dataset);

ORIBI_API oribi_status oribi_dataset_size(const oribi_dataset* dataset, size_t* size);
/* All samples, to be read only: an array for each input, then one for each target. They may be the caller's own. */
ORIBI_API oribi_status oribi_dataset_arrays(const oribi_dataset* dataset, size_t* input_count, oribi_arrays** arrays);
/* 0 if the classes have no names. A model matches them with its own. */
ORIBI_API oribi_status oribi_dataset_class_count(const oribi_dataset* dataset, size_t* count);
ORIBI_API oribi_status oribi_dataset_class_name(const oribi_dataset* dataset, size_t index, const char** name);
ORIBI_API oribi_status oribi_dataset_set_class_names(oribi_dataset* dataset, const char* const* names, size_t count);
/* Of a data set of arrays: a name for each input of strings and for each number of the others; likewise for the first
 * target. Either list may be empty. */
ORIBI_API oribi_status oribi_dataset_set_column_names(oribi_dataset* dataset, const char* const* inputs,
                                                      size_t input_count, const char* const* targets,
                                                      size_t target_count);

/* As oribi_model_predict. */
ORIBI_API oribi_status oribi_model_predict_dataset(const oribi_model* model, const oribi_dataset* data,
                                                   int64_t batch_size, oribi_arrays** outputs);
/* Fits a layer that has an `adapt` to the samples, before or after it joins a model. */
ORIBI_API oribi_status oribi_layer_adapt(oribi_layer* layer, const oribi_dataset* data);

/* Training */

/* {"optimizer": "adam", "loss": "mse", "metrics": ["mae"]}. In place of a name, an object gives it with Keras's
 * arguments: {"name": "sgd", "learning_rate": 0.1}. "outputs" is a list of {"name", "loss", "loss_weight", "metrics"}.
 * The optimizer "current" is the model's own, with its state. */
ORIBI_API oribi_status oribi_model_compile(oribi_model* model, const char* options_json);
/* In that form, with all its arguments. */
ORIBI_API oribi_status oribi_model_optimizer(const oribi_model* model, const char** json);
/* That of the next step. */
ORIBI_API oribi_status oribi_model_learning_rate(const oribi_model* model, double* rate);
/* It takes effect at once, from a callback too. */
ORIBI_API oribi_status oribi_model_set_learning_rate(oribi_model* model, double rate);

/* A table with a row for each epoch, and named results such as "loss" and "val_accuracy". */
typedef struct oribi_history oribi_history;

ORIBI_API oribi_status oribi_history_row_count(const oribi_history* history, size_t* count);
ORIBI_API oribi_status oribi_history_name_count(const oribi_history* history, size_t* count);
ORIBI_API oribi_status oribi_history_name(const oribi_history* history, size_t index, const char** name);
/* Beside those names it takes "epoch" (from 0), "seconds" and "learning_rate". */
ORIBI_API oribi_status oribi_history_value(const oribi_history* history, size_t row, const char* name, double* value);
ORIBI_API oribi_status oribi_history_interrupted(const oribi_history* history, int* interrupted);
/* From its columns: {"epoch": [0], "seconds": [1.5], "learning_rate": [0.1], "results": {"loss": [0.3]}}, and perhaps
 * "interrupted". */
ORIBI_API oribi_status oribi_history_create(const char* json, oribi_history** history);
ORIBI_API void oribi_history_free(oribi_history* history);

/* One of Keras's callbacks, by class name with its arguments: {"name": "EarlyStopping", "patience": 3}. It serves one
 * fit at a time. A ModelCheckpoint keeps its best from fit to fit, whatever the model. */
typedef struct oribi_callback oribi_callback;
ORIBI_API oribi_status oribi_callback_create(const char* json, oribi_callback** callback);
/* Your own. It is told of the `events` that it lists, from "train_begin", "epoch_begin", "batch_begin", "batch_end",
 * "epoch_end" and "train_end", as {"event", "epoch", "epochs", "step", "steps", "logs"}. Listing those of batches makes
 * each step wait for the device. It returns 0 to go on, 1 to stop training, and else acts as oribi_model_interrupt. */
ORIBI_API oribi_status oribi_callback_create_own(const char* const* events, size_t event_count,
                                                 int (*tell)(void* user_data, const char* json), void* user_data,
                                                 oribi_callback** callback);
/* A LearningRateScheduler. `schedule` may change `*rate`. Anything but 0 acts as oribi_model_interrupt. */
ORIBI_API oribi_status oribi_callback_create_scheduler(int (*schedule)(void* user_data, int64_t epoch, double* rate),
                                                       void* user_data, int verbose, oribi_callback** callback);
/* What a checkpoint would keep of it, such as {"best": 0.3, "best_epoch": 4, ...}, or null. */
ORIBI_API oribi_status oribi_callback_state(const oribi_callback* callback, const char** json);
ORIBI_API void oribi_callback_free(oribi_callback* callback);

/* Sets `*batch` to batch `step` of a pass, or leaves it NULL at the end. That stays the caller's, and must last until
 * the next call. Batches may differ in size and shape. `logs_json` has an evaluation's results so far. Anything but 0
 * interrupts. */
typedef int (*oribi_next_batch)(void* user_data, int64_t step, const char* logs_json, const oribi_dataset** batch);

/* Start from `{.struct_size = sizeof(oribi_fit_options)}`. Zero is every field's default, and later versions only
 * append fields. Callbacks run on the thread that called oribi_model_fit. */
typedef struct oribi_fit_options {
  size_t struct_size;
  int64_t batch_size; /* 0 is 32. */
  int64_t epochs;     /* The number of the last; 0 is 1. */
  int64_t initial_epoch;
  double validation_split; /* Holds out the last samples. */
  const oribi_dataset* validation_data;
  const double* class_weights; /* For classes 0, 1, ... */
  size_t class_weight_count;
  int32_t verbose; /* To standard output. 0: nothing; 1: a progress bar; 2: a line an epoch. */
  int32_t no_shuffle;
  int32_t resume;   /* Goes on exactly where the model's last fit ended, even in a saved file. */
  int32_t reserved; /* Must be 0. */
  void* user_data;
  /* `so_far` lasts for the call, and is not to be freed. Anything but 0 stops training. */
  int (*on_epoch_end)(void* user_data, const oribi_history* so_far);
  /* Many times a second. Anything but 0 acts as oribi_model_interrupt. */
  int (*on_progress)(void* user_data, int64_t epoch, int64_t step, int64_t steps);
  /* A list of what oribi_callback_create takes. An entry that this model handle has had before is the same callback. */
  const char* callbacks_json;
  /* Gets what `verbose` asks for, in place of standard output. */
  void (*on_output)(void* user_data, const char* text);
  oribi_callback* const* callbacks; /* After those of `callbacks_json`. */
  size_t callback_count;
  int64_t steps_per_epoch;  /* 0 is all of the data. With `next_batch`, it only sets the progress bar. */
  int64_t validation_steps; /* The first so many batches; 0 is all. */
  int64_t validation_batch_size;
  oribi_next_batch next_batch; /* In place of `data`, which is then a batch like them. */
  oribi_next_batch next_validation_batch;
} oribi_fit_options;

/* `options` and `history` may be NULL. Being stopped or interrupted is not a failure. */
ORIBI_API oribi_status oribi_model_fit(oribi_model* model, const oribi_dataset* data, const oribi_fit_options* options,
                                       oribi_history** history);
/* Ends a running fit between two steps, such that `resume` continues it. Safe from any thread or a signal handler. */
ORIBI_API oribi_status oribi_model_interrupt(oribi_model* model);
/* The results have one row. A `batch_size` of 0 is 32. */
ORIBI_API oribi_status oribi_model_evaluate(const oribi_model* model, const oribi_dataset* data, int64_t batch_size,
                                            oribi_history** results);
ORIBI_API oribi_status oribi_model_evaluate_batches(const oribi_model* model, oribi_next_batch next, void* user_data,
                                                    oribi_history** results);
/* One update from all of `batch`. The results have one row. */
ORIBI_API oribi_status oribi_model_train_on_batch(oribi_model* model, const oribi_dataset* batch,
                                                  oribi_history** results);
/* One array: a result of the last evaluation or epoch, whole. A history has only the mean of several values. */
ORIBI_API oribi_status oribi_model_metric_result(const oribi_model* model, const char* name, oribi_arrays** result);

/* A metric outside a model, such as {"name": "auc", "curve": "PR"}. `arrays` are targets, predictions and perhaps
 * sample weights. They give one vector of sums; add up those of all batches, and the second function gives the result.
 */
ORIBI_API oribi_status oribi_metric_sums(const char* metric_json, const oribi_array* arrays, size_t count,
                                         oribi_arrays** sums);
ORIBI_API oribi_status oribi_metric_result(const char* metric_json, const oribi_array* sums, oribi_arrays** result);

/* Reports */

/* One HTML page. `validation_data` may be NULL, and so may `options_json`: {"title", "command", "mistakes", and
 * "settings": {"Seed": "7"}}. */
ORIBI_API oribi_status oribi_write_report(const char* path, const oribi_model* model, const oribi_history* history,
                                          const oribi_dataset* validation_data, const char* options_json);
/* Adds a "scalar", "histogram", "image" or "text" to the run that TensorBoard shows for a folder. */
ORIBI_API oribi_status oribi_write_summary(const char* log_dir, const char* kind, const char* tag,
                                           const oribi_array* values, int64_t step);

/* Pretrained nets */

/* Such as ("resnet50", "{\"include_top\": false, \"pooling\": \"avg\"}"), with the C++ options; "weights": null gives
 * random ones. `options_json` may be NULL. */
ORIBI_API oribi_status oribi_application_create(const char* name, const char* options_json, oribi_model** model);
/* Makes a classifier for labelled pictures from a base: `name`, which is a net's or a file's, or else `base`. Its head
 * is trained, and oribi_model_fit(*model, *data, fit, NULL) fine-tunes it. This sets the `epochs`, `batch_size` and
 * `validation_split` of `fit`. `options_json` is NULL, or such as {"epochs": 4, "image_size": 128}. `data` needs the
 * caller's arrays for as long as `pictures` would. */
ORIBI_API oribi_status oribi_prepare_fine_tuning(const char* name, const oribi_model* base,
                                                 const oribi_dataset* pictures, const char* options_json,
                                                 oribi_fit_options* fit, oribi_dataset** data, oribi_model** model);

#ifdef __cplusplus
}
#endif

#endif
