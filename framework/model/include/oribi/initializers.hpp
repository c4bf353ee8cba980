#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "oribi/config.hpp"
#include "oribi/export.h"
#include "oribi/tensor.hpp"

namespace oribi {

class Initializer;
namespace detail {
Initializer make_initializer(const std::string& class_name, const Config& settings);
}

/// Makes a weight's first values.
class ORIBI_API Initializer {
 public:
  using Function = std::function<Tensor(const Shape&)>;

  /// By Keras's name, such as "glorot_uniform", "he_normal" or "zeros".
  Initializer(const std::string& name);
  Initializer(const char* name) : Initializer(std::string(name)) {}
  /// The user's own. A model file keeps the weights that it made, not the function.
  explicit Initializer(Function function);
  /// From a name, or from `{"class_name", "config"}` as Keras writes it.
  static Initializer from_config(const Config& config);

  Tensor operator()(const Shape& shape, DType dtype = DType::float32) const;
  const Config& config() const { return config_; }

 private:
  friend Initializer detail::make_initializer(const std::string& class_name, const Config& settings);
  Initializer() = default;

  Config config_;
  Function function_;
};

namespace initializers {

struct SeedOptions {
  std::optional<std::uint64_t> seed{};
};
struct NormalOptions {
  double mean = 0;
  double stddev = 0.05;
  std::optional<std::uint64_t> seed{};
};
struct UniformOptions {
  double minval = -0.05;
  double maxval = 0.05;
  std::optional<std::uint64_t> seed{};
};
struct VarianceScalingOptions {
  double scale = 1;
  std::string mode = "fan_in";                    ///< Or "fan_out", "fan_avg".
  std::string distribution = "truncated_normal";  ///< Or "untruncated_normal", "uniform".
  std::optional<std::uint64_t> seed{};
};
struct OrthogonalOptions {
  double gain = 1;
  std::optional<std::uint64_t> seed{};
};

// NOLINTBEGIN(readability-identifier-naming): these read as Keras's classes.
ORIBI_API Initializer Zeros();
ORIBI_API Initializer Ones();
ORIBI_API Initializer Constant(double value);
ORIBI_API Initializer Identity(double gain = 1);
ORIBI_API Initializer Orthogonal(const OrthogonalOptions& options = {});
ORIBI_API Initializer RandomNormal(const NormalOptions& options = {});
ORIBI_API Initializer TruncatedNormal(const NormalOptions& options = {});
ORIBI_API Initializer RandomUniform(const UniformOptions& options = {});
ORIBI_API Initializer VarianceScaling(const VarianceScalingOptions& options = {});
ORIBI_API Initializer GlorotUniform(const SeedOptions& options = {});
ORIBI_API Initializer GlorotNormal(const SeedOptions& options = {});
ORIBI_API Initializer HeUniform(const SeedOptions& options = {});
ORIBI_API Initializer HeNormal(const SeedOptions& options = {});
ORIBI_API Initializer LecunUniform(const SeedOptions& options = {});
ORIBI_API Initializer LecunNormal(const SeedOptions& options = {});
/// For a convolution. Its first filters each pass one channel on unchanged, and any others are drawn.
ORIBI_API Initializer Dirac(const Initializer& others = "glorot_uniform");
/// For a Conv2D. Its filters are the principal axes of the patches of `images`, which should be centred: the largest
/// first, each scaled to give unit variance. Any further filters are the same with the other sign.
ORIBI_API Initializer Whitening(const Tensor& images, double epsilon = 5e-4);
// NOLINTEND(readability-identifier-naming)

}  // namespace initializers
}  // namespace oribi
