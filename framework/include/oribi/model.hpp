#pragma once

#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <map>
#include <memory>
#include <optional>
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

namespace oribi {

namespace detail {
struct ModelState;
}

struct CompileOptions {
  Optimizer optimizer = "rmsprop";
  Loss loss{};
  std::vector<Metric> metrics{};
  bool run_eagerly = false;  ///< Op by op, for debugging.
};

/// A data set, or `{x, y}`, or nothing.
class ORIBI_API ValidationData {
 public:
  ValidationData() = default;
  ValidationData(Dataset data) : data_(std::move(data)) {}
  ValidationData(const Tensor& x, const Tensor& y, const Tensor& weight = {}) : data_(Dataset(x, y, weight)) {}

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
  /// Without the Input.
  const std::vector<AnyLayer>& layers() const;
  AnyLayer get_layer(const std::string& name) const;
  /// With `any_size` for the batch. These throw until the model has an Input or has seen data.
  Shape input_shape() const;
  Shape output_shape() const;
  Device device() const;
  /// Prints a table of the layers, their output shapes and their parameters.
  void summary() const;
  void summary(std::ostream& stream) const;

  void compile(const CompileOptions& options);
  Optimizer optimizer() const;

  History fit(const Dataset& data, const FitOptions& options = {});
  History fit(const Tensor& x, const Tensor& y, const FitOptions& options = {});
  /// One update from one batch. Returns that batch's loss and metrics.
  Logs train_on_batch(const Tensor& x, const Tensor& y, const Tensor& sample_weight = {});
  Logs evaluate(const Dataset& data, const EvaluateOptions& options = {}) const;
  Logs evaluate(const Tensor& x, const Tensor& y, const EvaluateOptions& options = {}) const;
  /// One row for each sample, on the CPU. A single sample without the batch axis counts as a batch of one.
  Tensor predict(const Tensor& x, const PredictOptions& options = {}) const;
  Tensor predict(const Dataset& data, const PredictOptions& options = {}) const;

  /// Ends `fit` after validating and reporting the epoch so far. For callbacks.
  void stop_training();
  /// Ends `fit` between two steps, such that `resume` continues it exactly. Safe from any thread.
  void interrupt();

  /// The step that `train_on_batch` replays for a batch like this one, to print or to call.
  Graph training_graph(const Tensor& x, const Tensor& y);

  /// Writes a .safetensors file with the layers, weights, preprocessing and all training state. If it fails, an
  /// older file at `path` stays whole.
  void save(const std::string& path) const;

  /// `fit` takes these from its data set.
  const std::vector<std::string>& class_names() const;
  /// Applied to raw samples by `fit`, `evaluate` and `predict`, unless their data set has preprocessing of its own.
  const std::vector<Transform>& preprocessing() const;

  std::string type() const override { return "Sequential"; }
  Config config() const override;
  bool traceable() const override;

  detail::ModelState& model_state() const { return *model_; }

 protected:
  explicit Model(const LayerOptions& options);
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  std::shared_ptr<detail::ModelState> model_;
};

/// Gives the shape of one sample, as a model's first entry.
class ORIBI_API Input : public Layer {
 public:
  explicit Input(const Shape& shape);

  std::string type() const override { return "InputLayer"; }
  bool traceable() const override { return true; }

 protected:
  Tensor call(const Tensor& x, bool /*training*/) override { return x; }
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

/// Reads what `Model::save` wrote, onto the default device.
ORIBI_API Model load_model(const std::string& path);

}  // namespace oribi
