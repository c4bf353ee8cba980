#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "oribi/config.hpp"
#include "oribi/export.h"
#include "oribi/initializers.hpp"
#include "oribi/random.hpp"
#include "oribi/regularizers.hpp"
#include "oribi/tensor.hpp"

namespace oribi {

namespace detail {
struct LayerState;
}

/// What every layer accepts. The options of the built-in layers end with these fields.
struct LayerOptions {
  Shape input_shape{};  ///< Of one sample; on a model's first layer it stands in for Input.
  bool trainable = true;
  std::string name{};
};

struct WeightOptions {
  Initializer initializer = "glorot_uniform";
  bool trainable = true;
  Regularizer regularizer{};
};

/// Derive from this for a layer of your own: make weights in `build` and compute in `call`. Layers that it holds as
/// members and calls become part of it. Copies of a layer share its weights, name and `trainable`.
class ORIBI_API Layer {
 public:
  explicit Layer(const LayerOptions& options = {});
  Layer(const Layer&) = default;
  Layer& operator=(const Layer&) = default;
  virtual ~Layer() = default;

  /// Applies the layer to a batch, building it first if need be.
  Tensor operator()(const Tensor& x, bool training = false);

  std::string name() const;
  bool built() const;
  bool trainable() const;
  /// Also for the layers inside it.
  void set_trainable(bool trainable);

  /// The weights themselves, in Keras's order.
  std::vector<Tensor> weights() const;
  std::vector<Tensor> trainable_weights() const;
  std::vector<Tensor> non_trainable_weights() const;
  /// Copies on the CPU.
  std::vector<Tensor> get_weights() const;
  /// Checks every shape before it changes anything.
  void set_weights(const std::vector<Tensor>& values);
  std::int64_t count_params() const;
  /// The sum of its trainable weights' regularizers, for the user's own loop; undefined if there are none.
  Tensor regularization_loss() const;

  /// The name under which it is saved and registered. By default, that of the C++ class.
  virtual std::string type() const;
  /// What a factory given to `register_layer` needs to make it again.
  virtual Config config() const { return Config::object(); }
  /// Return true if `call` only applies ops to its input and weights: it reads no tensor's values and no host state
  /// that changes. A model is recorded once and replayed, which is much faster, only if all of its layers say so.
  virtual bool traceable() const { return false; }

  detail::LayerState& state() const { return *state_; }

 protected:
  /// The first axis of `input_shape` is `any_size`.
  virtual void build(const Shape& /*input_shape*/) {}
  virtual Tensor call(const Tensor& x, bool training) = 0;

  /// For use in `build`.
  Tensor add_weight(const std::string& name, const Shape& shape, const WeightOptions& options = {});
  /// For use in `build`: random state that is saved with the model.
  SeedGenerator add_seed_generator(std::optional<std::uint64_t> seed = {});

 private:
  bool ran_build() const;
  void ensure_built(const Shape& batch_shape);

  std::shared_ptr<detail::LayerState> state_;
  int build_run_ = -1;  ///< Per copy: each needs its own members set, though the weights are made once.
  int generators_ = 0;
};

/// A shared handle on a layer of any class.
class ORIBI_API AnyLayer {
 public:
  template <class L>
    requires std::derived_from<std::remove_cvref_t<L>, Layer>
  AnyLayer(L&& layer) : layer_(std::make_shared<std::remove_cvref_t<L>>(std::forward<L>(layer))) {}

  Layer& operator*() const { return *layer_; }
  Layer* operator->() const { return layer_.get(); }
  Tensor operator()(const Tensor& x, bool training = false) const { return (*layer_)(x, training); }

 private:
  std::shared_ptr<Layer> layer_;
};

/// Lets `load_model` make a layer of this `type()` from its `config()`. The name and `trainable` are restored for it.
ORIBI_API void register_layer(const std::string& type, std::function<AnyLayer(const Config&)> factory);

}  // namespace oribi
