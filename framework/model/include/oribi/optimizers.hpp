#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "oribi/config.hpp"
#include "oribi/export.h"
#include "oribi/schedules.hpp"
#include "oribi/tensor.hpp"

namespace oribi {

class Layer;

namespace detail {
struct OptimizerState;
}

/// Keras 3's optimizers, with their defaults and arithmetic. Copies share their state.
class ORIBI_API Optimizer {
 public:
  /// The name of one of the classes below, in any case, with its defaults.
  Optimizer(const std::string& name);
  Optimizer(const char* name) : Optimizer(std::string(name)) {}
  /// From Keras's `{"class_name", "config"}`, with its defaults for absent keys.
  static Optimizer from_config(const Config& config);

  /// One step: clips the gradients, decays the weights and updates them in place. It can be traced.
  void apply_gradients(const std::vector<Tensor>& gradients, const std::vector<Tensor>& weights) const;
  /// The same, with the gradients of `loss`, which has one value.
  void minimize(const Tensor& loss, const std::vector<Tensor>& weights) const;
  /// Tells it the names of the weights, for the options that pick by name. `fit` does so for its model.
  void build(const Layer& model) const;
  /// With `use_ema`, sets these weights to their moving averages. `fit` does so at its end, unless it is interrupted.
  void finalize_variable_values(const std::vector<Tensor>& weights) const;

  /// The rate of the next step, before `decay`.
  double learning_rate() const;
  /// Takes effect at once, in replayed steps too. Throws if the rate follows a schedule.
  void set_learning_rate(double rate) const;
  /// Steps so far, those that only accumulate too.
  std::int64_t iterations() const;
  Config config() const;

  detail::OptimizerState& state() const { return *state_; }

 protected:
  explicit Optimizer(std::shared_ptr<detail::OptimizerState> state) : state_(std::move(state)) {}

 private:
  std::shared_ptr<detail::OptimizerState> state_;
};

// In all of these, `weight_decay` takes rate * weight_decay * w off each weight, apart from the gradient. It spares
// those in whose name, such as "bias", a regular expression of `exclude_from_weight_decay` is found. At most one of
// `clipnorm` (each gradient's norm), `clipvalue` and `global_clipnorm` (all together) may be given.
#define ORIBI_OPTIMIZER_OPTIONS                              \
  std::optional<double> clipnorm{};                          \
  std::optional<double> clipvalue{};                         \
  std::optional<double> global_clipnorm{};                   \
  bool use_ema = false;                                      \
  double ema_momentum = 0.99;                                \
  std::optional<std::int64_t> ema_overwrite_frequency{};     \
  std::optional<std::int64_t> gradient_accumulation_steps{}; \
  std::vector<std::string> exclude_from_weight_decay{};

struct SGDOptions {
  LearningRate learning_rate = 0.01;
  double momentum = 0;
  bool nesterov = false;
  double weight_decay = 0;
  ORIBI_OPTIMIZER_OPTIONS
  double decay = 0;  ///< Keras 2's: divides the rate by 1 + decay * steps so far.
};

class ORIBI_API SGD : public Optimizer {
 public:
  explicit SGD(const SGDOptions& options = {});
};

struct AdamOptions {
  LearningRate learning_rate = 0.001;
  double beta_1 = 0.9;
  double beta_2 = 0.999;
  double epsilon = 1e-7;
  bool amsgrad = false;  ///< Divide by the largest second moment so far.
  double weight_decay = 0;
  ORIBI_OPTIMIZER_OPTIONS
};

class ORIBI_API Adam : public Optimizer {
 public:
  explicit Adam(const AdamOptions& options = {});
};

struct AdamWOptions {
  LearningRate learning_rate = 0.001;
  double weight_decay = 0.004;
  double beta_1 = 0.9;
  double beta_2 = 0.999;
  double epsilon = 1e-7;
  bool amsgrad = false;
  ORIBI_OPTIMIZER_OPTIONS
};

/// Adam, with weight decay by default.
class ORIBI_API AdamW : public Optimizer {
 public:
  explicit AdamW(const AdamWOptions& options = {});
};

struct AdagradOptions {
  LearningRate learning_rate = 0.001;
  double initial_accumulator_value = 0.1;
  double epsilon = 1e-7;
  double weight_decay = 0;
  ORIBI_OPTIMIZER_OPTIONS
};

class ORIBI_API Adagrad : public Optimizer {
 public:
  explicit Adagrad(const AdagradOptions& options = {});
};

struct AdadeltaOptions {
  LearningRate learning_rate = 0.001;  ///< Keras 3's default. The paper, and Keras 2, use 1.
  double rho = 0.95;
  double epsilon = 1e-7;
  double weight_decay = 0;
  ORIBI_OPTIMIZER_OPTIONS
};

class ORIBI_API Adadelta : public Optimizer {
 public:
  explicit Adadelta(const AdadeltaOptions& options = {});
};

struct RMSpropOptions {
  LearningRate learning_rate = 0.001;
  double rho = 0.9;
  double momentum = 0;
  double epsilon = 1e-7;
  bool centered = false;  ///< Divide by the gradients' standard deviation, and not their root mean square.
  double weight_decay = 0;
  ORIBI_OPTIMIZER_OPTIONS
};

class ORIBI_API RMSprop : public Optimizer {
 public:
  explicit RMSprop(const RMSpropOptions& options = {});
};

struct MomentOptions {
  LearningRate learning_rate = 0.001;
  double beta_1 = 0.9;
  double beta_2 = 0.999;
  double epsilon = 1e-7;
  double weight_decay = 0;
  ORIBI_OPTIMIZER_OPTIONS
};

/// Adam with Nesterov's momentum.
class ORIBI_API Nadam : public Optimizer {
 public:
  explicit Nadam(const MomentOptions& options = {});
};

/// Adam that divides by the largest recent gradient.
class ORIBI_API Adamax : public Optimizer {
 public:
  explicit Adamax(const MomentOptions& options = {});
};

/// Adam whose step is scaled to each weight's norm.
class ORIBI_API Lamb : public Optimizer {
 public:
  explicit Lamb(const MomentOptions& options = {});
};

struct LionOptions {
  LearningRate learning_rate = 0.001;
  double beta_1 = 0.9;
  double beta_2 = 0.99;
  double weight_decay = 0;
  ORIBI_OPTIMIZER_OPTIONS
};

/// Steps by the sign of the momentum.
class ORIBI_API Lion : public Optimizer {
 public:
  explicit Lion(const LionOptions& options = {});
};

struct AdafactorOptions {
  LearningRate learning_rate = 0.001;
  double beta_2_decay = -0.8;
  double epsilon_1 = 1e-30;
  double epsilon_2 = 1e-3;
  double clip_threshold = 1;
  bool relative_step = true;  ///< As in Keras, the rate is at most 1 / sqrt(step) either way.
  double weight_decay = 0;
  ORIBI_OPTIMIZER_OPTIONS
};

class ORIBI_API Adafactor : public Optimizer {
 public:
  explicit Adafactor(const AdafactorOptions& options = {});
};

struct FtrlOptions {
  LearningRate learning_rate = 0.001;
  double learning_rate_power = -0.5;
  double initial_accumulator_value = 0.1;
  double l1_regularization_strength = 0;
  double l2_regularization_strength = 0;
  double l2_shrinkage_regularization_strength = 0;
  double beta = 0;
  double weight_decay = 0;
  ORIBI_OPTIMIZER_OPTIONS
};

class ORIBI_API Ftrl : public Optimizer {
 public:
  explicit Ftrl(const FtrlOptions& options = {});
};

struct MuonOptions {
  LearningRate learning_rate = 0.001;
  double adam_beta_1 = 0.9;
  double adam_beta_2 = 0.999;
  double adam_weight_decay = 0.004;
  double epsilon = 1e-7;
  double weight_decay = 0.004;
  std::vector<std::string> exclude_layers{};  ///< Regular expressions, looked for in the weights' paths.
  bool exclude_embeddings = true;             ///< Likewise "embedding".
  double muon_a = 3.4445;
  double muon_b = -4.775;
  double muon_c = 2.0315;
  double adam_lr_ratio = 1;
  double momentum = 0.95;
  std::int64_t ns_steps = 5;
  bool nesterov = true;
  std::optional<double> rms_rate = 0.2;
  bool flatten_kernels = false;  ///< A convolution's kernel counts as a matrix, with a column for each filter.
  ORIBI_OPTIMIZER_OPTIONS
};

/// Steps by the orthogonalized momentum. Weights that are no matrices, or are excluded, get AdamW.
class ORIBI_API Muon : public Optimizer {
 public:
  explicit Muon(const MuonOptions& options = {});
};

#undef ORIBI_OPTIMIZER_OPTIONS

/// Gives a weight to the optimizer whose regular expression matches its whole path, such as "base/conv2d/kernel", or
/// the part of that after a slash. All others go to `default_optimizer`, whose rate is the one reported.
class ORIBI_API MultiOptimizer : public Optimizer {
 public:
  MultiOptimizer(const Optimizer& default_optimizer,
                 const std::vector<std::pair<std::string, Optimizer>>& optimizer_map);
};

}  // namespace oribi
