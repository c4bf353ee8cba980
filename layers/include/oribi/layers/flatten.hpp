#pragma once

#include <string>

#include "oribi/detail/builtin_layer.hpp"
#include "oribi/export.h"

namespace oribi {

/// Makes each sample one row.
class ORIBI_API Flatten : public detail::BuiltinLayer {
 public:
  explicit Flatten(const LayerOptions& options = {}) : BuiltinLayer("Flatten", options) {}
  static Flatten from_config(const Config& /*config*/) { return Flatten(); }

 protected:
  Tensor call(const Tensor& x, bool training) override;
};

}  // namespace oribi
