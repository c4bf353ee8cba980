#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "oribi/config.hpp"
#include "oribi/export.h"
#include "oribi/schedules.hpp"
#include "oribi/tensor.hpp"

namespace oribi {

namespace detail {
struct OptimizerState;
}

/// Keras 3's optimizers, with their defaults and arithmetic. Copies share their state.
class ORIBI_API Optimizer {
 public:
  /// "sgd", "adam", "adamw", "adadelta", "adagrad" or "rmsprop", with the defaults.
  Optimizer(const std::string& name);
  Optimizer(const char* name) : Optimizer(std::string(name)) {}
  /// From Keras's `{"class_name", "config"}`, with its defaults for absent keys.
  static Optimizer from_config(const Config& config);

  /// One step: clips the gradients, decays the weights and updates them in place. It can be traced.
  void apply_gradients(const std::vector<Tensor>& gradients, const std::vector<Tensor>& weights) const;

  /// The rate of the next step, before `decay`.
  double learning_rate() const;
  /// Takes effect at once, in replayed steps too. Throws if the rate follows a schedule.
  void set_learning_rate(double rate) const;
  /// Steps so far.
  std::int64_t iterations() const;
  Config config() const;

  detail::OptimizerState& state() const { return *state_; }

 private:
  explicit Optimizer(std::shared_ptr<detail::OptimizerState> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::OptimizerState> state_;
};

// In all of these: `weight_decay` takes rate * weight_decay * w off each weight, apart from the gradient. At most one
// of `clipnorm` (each gradient's norm), `clipvalue` and `global_clipnorm` (all together) may be given.

struct SGDOptions {
  LearningRate learning_rate = 0.01;
  double momentum = 0;
  bool nesterov = false;
  double weight_decay = 0;
  std::optional<double> clipnorm{};
  std::optional<double> clipvalue{};
  std::optional<double> global_clipnorm{};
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
  std::optional<double> clipnorm{};
  std::optional<double> clipvalue{};
  std::optional<double> global_clipnorm{};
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
  std::optional<double> clipnorm{};
  std::optional<double> clipvalue{};
  std::optional<double> global_clipnorm{};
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
  std::optional<double> clipnorm{};
  std::optional<double> clipvalue{};
  std::optional<double> global_clipnorm{};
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
  std::optional<double> clipnorm{};
  std::optional<double> clipvalue{};
  std::optional<double> global_clipnorm{};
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
  std::optional<double> clipnorm{};
  std::optional<double> clipvalue{};
  std::optional<double> global_clipnorm{};
};

class ORIBI_API RMSprop : public Optimizer {
 public:
  explicit RMSprop(const RMSpropOptions& options = {});
};

}  // namespace oribi
