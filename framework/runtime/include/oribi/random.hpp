#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "oribi/export.h"
#include "oribi/tensor.hpp"

namespace oribi {

/// Fixes every later choice that has no seed of its own: initial weights, dropout, shuffling, augmentation.
/// The seed is 0 until this is called, so a program repeats itself by default.
ORIBI_API void set_random_seed(std::uint64_t seed);

/// A stream of random numbers that depends on its seed alone, not on the standard library or the device.
class ORIBI_API Random {
 public:
  /// The next stream that `set_random_seed` determines.
  Random();
  explicit Random(std::uint64_t seed) : seed_(seed) {}

  /// An independent stream for each `index`, whatever has been drawn from this one: `Random(seed).fork(epoch)`.
  Random fork(std::uint64_t index) const;

  std::uint64_t bits();
  /// In [low, high).
  double uniform(double low = 0, double high = 1);
  /// A whole number in [low, high), without bias.
  std::int64_t integer(std::int64_t low, std::int64_t high);
  double normal(double mean = 0, double stddev = 1);
  /// Redrawn until it lies within two standard deviations.
  double truncated_normal(double mean = 0, double stddev = 1);
  /// 0 ... count - 1 in random order.
  std::vector<std::int64_t> permutation(std::int64_t count);

  Tensor uniform_tensor(const Shape& shape, double low = 0, double high = 1, DType dtype = DType::float32);
  Tensor normal_tensor(const Shape& shape, double mean = 0, double stddev = 1, DType dtype = DType::float32);

 private:
  std::uint64_t seed_;
  std::uint64_t drawn_ = 0;
};

/// Random state that lives on a device, so that a replayed step draws new numbers each time. Copies share it.
class ORIBI_API SeedGenerator {
 public:
  explicit SeedGenerator(std::optional<std::uint64_t> seed = {}, const Device& device = default_device());
  /// From what `state()` gave.
  explicit SeedGenerator(Tensor state);

  /// Two int64 values: the seed and the number of draws so far.
  const Tensor& state() const { return state_; }

 private:
  Tensor state_;
};

}  // namespace oribi
