// What the copies of a model share.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "graph/trace.hpp"
#include "oribi/model.hpp"
#include "training/plan_cache.hpp"
#include "training/predictor.hpp"
#include "training/totals.hpp"

namespace oribi::detail {

struct CallbackState {
  Config config;
  std::vector<Tensor> tensors;
};

/// Where training stands: with the weights and the optimizer, all that a resumed run needs to be the same run.
struct TrainingPosition {
  std::optional<std::uint64_t> data_seed;  ///< Of the shuffling and augmentation; drawn by the first `fit`.
  std::int64_t passes = 0;                 ///< Whole epochs in all calls of `fit`, so that no order comes twice.
  std::int64_t epoch = 0;                  ///< The number of the epoch under way, or of the next.
  std::int64_t samples_done = 0;           ///< Within that epoch.
  std::int64_t samples = 0;                ///< In the data set that `samples_done` counts in.
  Tensor totals;                           ///< The metric sums of those samples.
  std::vector<CallbackState> callbacks;
};

struct ModelState {
  std::vector<AnyLayer> layers;
  std::optional<Shape> input;       ///< Of one sample, once it is known.
  std::vector<TensorSpec> outputs;  ///< Of one sample after each layer, once the input is known.

  std::optional<CompileOptions> compiled;
  std::string why_not_compiled;  ///< If a loaded model has its optimizer but not its loss.
  TrainingPosition position;
  std::vector<std::string> class_names;
  std::vector<Transform> preprocessing;

  const std::vector<AnyCallback>* running_callbacks = nullptr;  ///< During `fit`.
  std::atomic<bool> stop_requested{false};
  std::atomic<bool> interrupt_requested{false};
  std::atomic<bool> told_of_eager{false};

  std::optional<Totals> batch_totals;  ///< Of `train_on_batch`, like the plans.
  PlanCache<Replay> batch_plans;
  Predictor predictor;
};

/// Builds the model for samples of this shape if it is not built. Returns the batch `x` in the model's input shape,
/// which may differ from its own by a last axis of length 1.
Tensor fit_to_input(const Model& model, const Tensor& x);

/// Whether the model can be traced. The first time that it cannot, the user is told why.
bool can_trace(const Model& model, bool with_loss);

/// Throws unless the model has a loss. `who` is such as "fit".
const CompileOptions& compiled_options(const Model& model, const char* who);

/// `data` followed by the model's preprocessing, unless it has some of its own.
Dataset with_preprocessing(const Model& model, const Dataset& data);

/// The option, else the data set's, else 32.
std::int64_t batch_size_for(std::optional<std::int64_t> option, std::optional<std::int64_t> of_data);

/// The states of the callbacks that have one, in order.
std::vector<CallbackState> callback_states(const std::vector<AnyCallback>& callbacks);

}  // namespace oribi::detail
