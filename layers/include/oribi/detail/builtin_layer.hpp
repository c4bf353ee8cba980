#pragma once

#include <string>

#include "oribi/export.h"
#include "oribi/layer.hpp"

namespace oribi::detail {

/// The base of the layers that come with oribi, which can all be traced.
class ORIBI_API BuiltinLayer : public Layer {
 public:
  std::string type() const override { return type_; }
  bool traceable() const override { return true; }

 protected:
  /// `options` is any struct with the fields of LayerOptions, and perhaps an `activity_regularizer`.
  template <class Options>
  BuiltinLayer(const char* type, const Options& options)
      : Layer({options.input_shape, options.trainable, options.name}), type_(type) {
    if constexpr (requires { options.activity_regularizer; }) set_activity_regularizer(options.activity_regularizer);
  }

 private:
  const char* type_;
};

void register_builtin_layers();

}  // namespace oribi::detail
