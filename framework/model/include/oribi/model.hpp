#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "oribi/callback.hpp"
#include "oribi/dataset.hpp"
#include "oribi/export.h"
#include "oribi/graph.hpp"
#include "oribi/history.hpp"
#include "oribi/layer.hpp"
#include "oribi/losses.hpp"
#include "oribi/metrics.hpp"
#include "oribi/optimizers.hpp"
#include "oribi/step.hpp"

namespace oribi {

namespace detail {
struct ModelState;
}

/// How one of a model's outputs is judged.
struct OutputOptions {
  std::string name{};  ///< One of `output_names()`. If it is empty, the entry's place says which output is meant.
  Loss loss{};         ///< In place of the common one. An output without either is not trained.
  double loss_weight = 1;
  std::vector<Metric> metrics{};  ///< After the common ones.
  std::vector<Metric> weighted_metrics{};
};

struct CompileOptions {
  Optimizer optimizer = "rmsprop";
  Loss loss{};                             ///< Common to all outputs.
  std::vector<Metric> metrics{};           ///< Likewise.
  std::vector<Metric> weighted_metrics{};  ///< Likewise, and these take the sample or class weights.
  std::vector<OutputOptions> outputs{};
  bool run_eagerly = false;                  ///< Op by op, for debugging.
  StepFunction train_step{};                 ///< In place of the usual step of `fit`.
  StepFunction test_step{};                  ///< Likewise, of `evaluate` and validation.
  std::vector<Optimizer> more_optimizers{};  ///< Others that `train_step` uses, so that their state is saved too.
};

/// A data set, or `{x, y}`, or nothing.
class ORIBI_API ValidationData {
 public:
  ValidationData() = default;
  ValidationData(Dataset data) : data_(std::move(data)) {}
  ValidationData(TensorList x, TensorList y, TensorList weight = {}) : data_(Dataset(x, y, weight)) {}

  const std::optional<Dataset>& dataset() const { return data_; }

 private:
  std::optional<Dataset> data_;
};

struct FitOptions {
  std::optional<std::int64_t> batch_size{};  ///< By default the data set's, or 32.
  std::int64_t epochs = 1;                   ///< The number of the last epoch, when starting later than the first.
  int verbose = -1;  ///< 0: nothing; 1: a progress bar; 2: a line an epoch; -1: 1 on a terminal and 2 elsewhere.
  std::vector<AnyCallback> callbacks{};
  double validation_split = 0;  ///< Holds out the last samples, before any shuffling.
  ValidationData validation_data{};
  bool shuffle = true;
  std::map<std::int64_t, double> class_weight{};  ///< A class that is left out has weight 1.
  Tensor sample_weight{};                         ///< For `fit(x, y)`; a Dataset carries its own.
  std::int64_t initial_epoch = 0;
  std::optional<std::int64_t> validation_batch_size{};
  bool resume = false;          ///< Goes on where the model's last `fit` ended, even in mid-epoch or in a saved file.
  std::ostream* log = nullptr;  ///< By default standard output.
  bool distributed = false;     ///< Shares each batch among the processes that `mpirun` started.
  std::int64_t steps_per_epoch = 0;   ///< The most batches in an epoch; 0 is all.
  std::int64_t validation_steps = 0;  ///< Validates on the first so many batches; 0 is all.
  bool compile_ahead = false;  ///< Before `on_train_begin`, so that the first epoch takes no longer than the others.
};

struct EvaluateOptions {
  std::optional<std::int64_t> batch_size{};  ///< By default the data set's, or 32.
  Tensor sample_weight{};                    ///< For `evaluate(x, y)`.
};

struct PredictOptions {
  std::optional<std::int64_t> batch_size{};  ///< By default the data set's, or 32.
};

/// Layers that train, predict and are saved together. Copies are handles on the same model. `predict` may be called
/// from many threads at once; nothing else may run beside it that changes the model.
class ORIBI_API Model : public Layer {
 public:
  /// A functional model: the layers that lead from `inputs` to `outputs`. Either may be a list, or be taken from inside
  /// another model, whose layers it then shares.
  Model(const Symbolic& inputs, const Symbolic& outputs, const LayerOptions& options = {});

  /// In Keras's order, without the inputs.
  const std::vector<AnyLayer>& layers() const;
  AnyLayer get_layer(const std::string& name) const;
  /// These five throw until the model has an Input or has seen data.
  Symbolic input() const;
  Symbolic output() const;
  /// Those of the layers that make the outputs, numbered if they repeat. They start the names in the logs.
  std::vector<std::string> output_names() const;
  /// Of the only input or output, with `any_size` for the batch.
  Shape input_shape() const;
  Shape output_shape() const;
  Device device() const;
  /// Prints a table of the layers, their output shapes and their parameters.
  void summary() const;
  void summary(std::ostream& stream) const;

  void compile(const CompileOptions& options);
  Optimizer optimizer() const;
  /// That one, and then `more_optimizers`.
  std::vector<Optimizer> optimizers() const;

  History fit(const Dataset& data, const FitOptions& options = {});
  History fit(TensorList x, TensorList y, const FitOptions& options = {});
  /// One update from one batch. Returns that batch's loss and metrics.
  Logs train_on_batch(TensorList x, TensorList y, TensorList sample_weight = {});
  Logs evaluate(const Dataset& data, const EvaluateOptions& options = {}) const;
  Logs evaluate(TensorList x, TensorList y, const EvaluateOptions& options = {}) const;
  /// A result of the last of those, or of `fit`'s last validation or else epoch, whole: the logs have only the mean of
  /// a metric that gives several values.
  Tensor metric_result(const std::string& name) const;
  /// One row for each sample, on the CPU. A single sample without the batch axis counts as a batch of one.
  Tensor predict(TensorList x, const PredictOptions& options = {}) const;
  Tensor predict(std::initializer_list<Tensor> x, const PredictOptions& options = {}) const {
    return predict(TensorList(x), options);
  }
  Tensor predict(const Dataset& data, const PredictOptions& options = {}) const;
  /// The same, for a model with any number of outputs.
  std::vector<Tensor> predict_all(TensorList x, const PredictOptions& options = {}) const;
  std::vector<Tensor> predict_all(std::initializer_list<Tensor> x, const PredictOptions& options = {}) const {
    return predict_all(TensorList(x), options);
  }
  std::vector<Tensor> predict_all(const Dataset& data, const PredictOptions& options = {}) const;
  /// Runs `x` as one batch into the caller's CPU tensors, which have the shapes and types that `predict` would give.
  /// For CPU inputs of shapes that it has seen, it allocates nothing, unless they need preprocessing or resizing, or
  /// the model runs eagerly.
  void predict_into(TensorList x, TensorList outputs) const;

  /// Ends `fit` after validating and reporting the epoch so far. For callbacks.
  void stop_training();
  /// Ends `fit` between two steps, such that `resume` continues it exactly. Safe from any thread.
  void interrupt();

  /// The step that `train_on_batch` replays for a batch like this one, to print or to call.
  Graph training_graph(TensorList x, TensorList y);

  /// Writes the layers, weights, signature and all training state, as .safetensors unless the extension names
  /// another format. If it fails, an older file at `path` stays whole.
  void save(const std::string& path) const;
  void save_weights(const std::string& path) const;
  /// From a file of weights or of a whole model with the same layers, with its signature and vocabularies. If it fails,
  /// nothing has changed.
  void load_weights(const std::string& path);
  void load_weights(std::span<const std::byte> bytes);
  /// The same from a .safetensors file of this model as it is compiled, with all training state, so that `fit` can
  /// resume with functions that no file holds.
  void load_checkpoint(const std::string& path);

  /// What the model knows of its data. `fit` takes it from its data set; until then, it comes from the trained layers
  /// and models inside. `fit`, `evaluate`, `predict` and `train_on_batch` bring their data into this form, or throw.
  const Signature& signature() const;
  /// `set_signature({})` makes it forget all that, for a new task.
  void set_signature(Signature signature);
  /// Parts of the signature; the second is that of the first input.
  const std::vector<std::string>& class_names() const;
  const std::vector<Transform>& preprocessing() const;

  /// "Sequential" or "Functional".
  std::string type() const override;
  Config config() const override;
  bool traceable() const override;

  detail::ModelState& model_state() const { return *model_; }

 protected:
  explicit Model(const LayerOptions& options);
  void build_many(const std::vector<Shape>& input_shapes) override;
  std::vector<MaskedTensor> call_with(const LayerCall& call) override;

 private:
  std::shared_ptr<detail::ModelState> model_;
};

/// A plain stack of layers.
class ORIBI_API Sequential : public Model {
 public:
  Sequential() : Model({}) {}
  Sequential(std::initializer_list<AnyLayer> layers) : Sequential(std::vector<AnyLayer>(layers)) {}
  explicit Sequential(const std::vector<AnyLayer>& layers, const LayerOptions& options = {});

  /// Builds the layer at once if the input shape is known. If that fails, the model stays as it was.
  void add(const AnyLayer& layer);
};

/// Models and layers that a `train_step` trains together, such as the two of a GAN. It takes any data, and does not
/// predict.
class ORIBI_API ModelGroup : public Model {
 public:
  ModelGroup(std::initializer_list<AnyLayer> parts) : ModelGroup(std::vector<AnyLayer>(parts)) {}
  explicit ModelGroup(const std::vector<AnyLayer>& parts, const LayerOptions& options = {});
};

/// Reads a model onto the default device. The content decides the format, not the extension.
ORIBI_API Model load_model(const std::string& path);
/// From a file's bytes, which are not needed afterwards: `load_model(std::as_bytes(std::span(buffer)))`.
ORIBI_API Model load_model(std::span<const std::byte> bytes);

}  // namespace oribi
