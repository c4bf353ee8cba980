// Small models, data and callbacks that the training tests share.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "oribi/oribi.hpp"
#include "support/testing.hpp"

namespace oribi::testing {

/// Has every kind of state: dropout seeds, moving statistics, optimizer slots and a schedule. The same each time.
Sequential small_convnet(bool run_eagerly = false);
/// Byte images for it, with 3 classes that it can learn.
Dataset small_images(std::int64_t count);
/// The same samples, which now have to be read one by one.
Dataset streamed(const Dataset& data, int workers);

/// y = weight * x, with the mean squared error.
Sequential line_model(double weight, const Optimizer& optimizer = SGD());
Tensor column(const std::vector<float>& values);

Tensor flattened(const std::vector<Tensor>& tensors);
/// The bits of every result of every epoch.
bool same_logs(const History& a, const History& b);

class AfterEachStep : public Callback {
 public:
  using Function = std::function<void(Model&, const Progress&)>;
  explicit AfterEachStep(Function function) : function_(std::move(function)) {}
  void on_batch_end(Model& model, const Progress& progress) override { function_(model, progress); }

 private:
  Function function_;
};

AfterEachStep interrupt_after(std::int64_t epoch, std::int64_t step);

}  // namespace oribi::testing
