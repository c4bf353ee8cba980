#pragma once

#include <string>

#include "oribi/detail/builtin_layer.hpp"
#include "oribi/export.h"
#include "oribi/layers/option_values.hpp"

namespace oribi {

struct RescalingOptions {
  Numbers offset = 0.0;
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// x * scale + offset, as floats: `Rescaling(1 / 255.0)` makes a model right on raw pictures. Each may also be a list
/// with a number for each channel.
class ORIBI_API Rescaling : public detail::BuiltinLayer {
 public:
  explicit Rescaling(Numbers scale, const RescalingOptions& options = {});
  static Rescaling from_config(const Config& config);
  Config config() const override;

 protected:
  Tensor call(const Tensor& x, bool training) override;

 private:
  Numbers scale_;
  Numbers offset_;
};

}  // namespace oribi
