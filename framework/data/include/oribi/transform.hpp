#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "oribi/config.hpp"
#include "oribi/export.h"
#include "oribi/random.hpp"
#include "oribi/tensor.hpp"

namespace oribi {

class Dataset;

/// What a Transform does. Instances are immutable, because worker threads share them.
class ORIBI_API TransformRule {
 public:
  /// What it changes, which decides what it is applied to.
  enum class Effect : std::uint8_t {
    values,   ///< Of any shape: the first input of numbers, and every picture among the inputs.
    tones,    ///< The pictures among the inputs.
    geometry  ///< Those, and through `apply_to_mask` the targets and weights that have a value for each place.
  };

  virtual ~TransformRule() = default;

  /// The name under which it is saved and registered.
  virtual std::string name() const = 0;
  /// Changes one sample's input, on the CPU, without touching `x`'s memory. `random` is null outside training.
  virtual Tensor apply(const Tensor& x, Random* random) const = 0;
  virtual Effect effect() const { return Effect::values; }
  /// Moves a mask's cells as `apply`, with an equal `random`, moves those of a picture of this size.
  virtual Tensor apply_to_mask(const Tensor& mask, Size2D /*picture*/, Random* random) const {
    return apply(mask, random);
  }
  /// False if `apply` returns x as it is outside training; such a rule is not saved with a model.
  virtual bool is_preprocessing() const = 0;
  /// False if `apply` never uses `random`, so that `Dataset::cache` may keep its results.
  virtual bool is_random() const { return true; }
  /// A rule that has learned its statistics from `samples`, or null if this one needs none or has them.
  virtual std::shared_ptr<const TransformRule> fit(const Dataset& /*samples*/) const { return nullptr; }

  virtual Config config() const { return Config::object(); }
  /// What `fit` learned.
  virtual std::map<std::string, Tensor> statistics() const { return {}; }
};

/// A step of augmentation or preprocessing, for `Dataset::augment`.
class ORIBI_API Transform {
 public:
  explicit Transform(std::shared_ptr<const TransformRule> rule) : rule_(std::move(rule)) {}

  const TransformRule& rule() const { return *rule_; }

 private:
  std::shared_ptr<const TransformRule> rule_;
};

using TransformFactory = std::function<Transform(const Config&, const std::map<std::string, Tensor>& statistics)>;

/// Lets `load_model` rebuild the user's own preprocessing from its name, config and statistics.
ORIBI_API void register_transform(const std::string& name, TransformFactory factory);

}  // namespace oribi
