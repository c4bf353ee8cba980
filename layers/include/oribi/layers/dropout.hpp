#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "oribi/detail/builtin_layer.hpp"
#include "oribi/export.h"

namespace oribi {

struct DropoutOptions {
  std::optional<std::uint64_t> seed{};
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// In training, zeroes a share `rate` of the values and scales the rest by 1 / (1 - rate).
class ORIBI_API Dropout : public detail::BuiltinLayer {
 public:
  explicit Dropout(double rate, const DropoutOptions& options = {});
  static Dropout from_config(const Config& config);
  Config config() const override;

 protected:
  void build(const Shape& input_shape) override;
  Tensor call(const Tensor& x, bool training) override;

 private:
  double rate_;
  std::optional<std::uint64_t> seed_;
  std::optional<SeedGenerator> generator_;
};

}  // namespace oribi
