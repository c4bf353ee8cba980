#pragma once

#include <string>

#include "oribi/detail/builtin_layer.hpp"
#include "oribi/export.h"

namespace oribi {

struct RescalingOptions {
  double offset = 0;
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// x * scale + offset, as floats: `Rescaling(1 / 255.0)` makes a model right on raw pictures.
class ORIBI_API Rescaling : public detail::BuiltinLayer {
 public:
  explicit Rescaling(double scale, const RescalingOptions& options = {});
  static Rescaling from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  double scale_;
  double offset_;
};

}  // namespace oribi
