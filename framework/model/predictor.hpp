#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "oribi/detail/mutex.hpp"
#include "oribi/model.hpp"

namespace oribi::detail {

/// Runs a model's forward pass for any number of threads. They share its plans, and each borrows a workspace.
class Predictor {
 public:
  Predictor();
  ~Predictor();

  /// Gives the CPU tensor that is to receive an output of this shape and type. It may be asked more than once.
  using Destination = std::function<Tensor(std::size_t output, const Tensor& like)>;

  /// `x` with a batch axis, if it is a single sample. Another thread may be building the model.
  std::vector<Tensor> as_batch(const Model& model, TensorList x);
  /// Builds the model if need be, and returns the batch `x` in its input shapes.
  std::vector<Tensor> prepare(const Model& model, TensorList x);
  /// Of a CPU batch or sample that needs no preprocessing. For shapes that it has seen, it allocates nothing.
  void predict(const Model& model, TensorList x, const Destination& destination);

 private:
  struct Caches;

  std::unique_lock<LongMutex> take_turn();
  /// Looks at the layers again only if some layer or setting has changed.
  void refresh(const Model& model);

  LongMutex mutex_;
  std::unique_ptr<Caches> caches_;
  std::uint64_t layer_changes_ = 0, settings_generation_ = 0;
  std::uint64_t version_ = 0;
  bool traceable_ = false;
};

}  // namespace oribi::detail
