#pragma once

#include <string>

#include "oribi/detail/builtin_layer.hpp"
#include "oribi/export.h"

namespace oribi {

/// An activation by its Keras name, such as "relu", "tanh" or "softmax".
class ORIBI_API Activation : public detail::BuiltinLayer {
 public:
  explicit Activation(std::string activation, const LayerOptions& options = {});
  static Activation from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  std::string activation_;
};

}  // namespace oribi
