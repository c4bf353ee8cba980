// The model y = w * x, and runs of it whose validation loss follows a script.
#pragma once

#include <vector>

#include "oribi/oribi.hpp"
#include "support/testing.hpp"

namespace oribi::testing {

inline Tensor column(std::initializer_list<double> values) { return {{std::ssize(values), 1}, values}; }

inline void set_slope(Model& model, double w) { model.set_weights({column({w})}); }
inline double slope(const Model& model) { return model.get_weights()[0].item(); }

inline Model line_model(double w, const CompileOptions& options) {
  Sequential model{Input({1}), Dense(1, {.use_bias = false})};
  set_slope(model, w);
  model.compile(options);
  return model;
}

inline Model scripted_model() { return line_model(0, {.optimizer = SGD({.learning_rate = 1.0}), .loss = "mae"}); }

/// Trains a `scripted_model` on x = 0, which moves nothing. In epoch i, w and so val_loss are values[i].
inline History play(Model& model, const std::vector<double>& values, std::vector<AnyCallback> callbacks,
                    bool resume = false) {
  callbacks.emplace_back(
      LambdaCallback({.on_epoch_begin = [&](Model& self, std::int64_t epoch) { set_slope(self, values[epoch]); }}));
  return model.fit(column({0}), column({0}),
                   {.epochs = std::ssize(values),
                    .verbose = 0,
                    .callbacks = callbacks,
                    .validation_data = {column({1}), column({0})},
                    .resume = resume});
}

}  // namespace oribi::testing
