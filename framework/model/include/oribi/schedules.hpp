#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "oribi/config.hpp"
#include "oribi/export.h"
#include "oribi/tensor.hpp"

namespace oribi {

/// A number, or a schedule over the optimizer's steps, which runs on the device.
class ORIBI_API LearningRate {
 public:
  LearningRate(double rate);
  /// From a number, or from Keras's `{"class_name", "config"}`.
  static LearningRate from_config(const Config& config);

  bool is_schedule() const { return config_.is_object(); }
  /// The rate of the step that follows `steps_done` others, as a float64 scalar.
  Tensor operator()(const Tensor& steps_done) const;
  double operator()(std::int64_t steps_done) const;
  const Config& config() const { return config_; }

 private:
  Config config_;
};

struct DecayOptions {
  bool staircase = false;  ///< Drop once every `decay_steps`, and not smoothly.
};

/// initial * decay_rate ^ (step / decay_steps)
class ORIBI_API ExponentialDecay : public LearningRate {
 public:
  ExponentialDecay(double initial_learning_rate, std::int64_t decay_steps, double decay_rate,
                   const DecayOptions& options = {});
};

/// initial / (1 + decay_rate * step / decay_steps)
class ORIBI_API InverseTimeDecay : public LearningRate {
 public:
  InverseTimeDecay(double initial_learning_rate, std::int64_t decay_steps, double decay_rate,
                   const DecayOptions& options = {});
};

struct PolynomialDecayOptions {
  double end_learning_rate = 1e-4;
  double power = 1;
  bool cycle = false;  ///< Past `decay_steps`, aim for its next multiple, and do not stay at the end.
};

/// (initial - end) * (1 - step / decay_steps) ^ power + end
class ORIBI_API PolynomialDecay : public LearningRate {
 public:
  PolynomialDecay(double initial_learning_rate, std::int64_t decay_steps, const PolynomialDecayOptions& options = {});
};

/// values[i] up to and including step boundaries[i], and the last value after them all.
class ORIBI_API PiecewiseConstantDecay : public LearningRate {
 public:
  PiecewiseConstantDecay(const std::vector<std::int64_t>& boundaries, const std::vector<double>& values);
};

struct CosineDecayOptions {
  double alpha = 0;                       ///< The final rate, as a share of the peak.
  std::optional<double> warmup_target{};  ///< If given, the rate first climbs to this in a straight line.
  std::int64_t warmup_steps = 0;
};

/// Half a cosine wave over `decay_steps`, after the warm-up.
class ORIBI_API CosineDecay : public LearningRate {
 public:
  CosineDecay(double initial_learning_rate, std::int64_t decay_steps, const CosineDecayOptions& options = {});
};

struct CosineDecayRestartsOptions {
  double t_mul = 2;  ///< Each wave is so many times as long as the one before,
  double m_mul = 1;  ///< and so many times as high.
  double alpha = 0;  ///< The lowest rate, as a share of the first.
};

/// Half cosine waves, one after another.
class ORIBI_API CosineDecayRestarts : public LearningRate {
 public:
  CosineDecayRestarts(double initial_learning_rate, std::int64_t first_decay_steps,
                      const CosineDecayRestartsOptions& options = {});
};

}  // namespace oribi
