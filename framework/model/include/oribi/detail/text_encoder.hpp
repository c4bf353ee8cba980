#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "oribi/export.h"
#include "oribi/tensor.hpp"

namespace oribi {
class Model;
}

namespace oribi::detail {

struct Vocabulary;

/// A second base of a layer that turns strings into numbers. No device can do that, so a model has it done on the host
/// before each recorded step or prediction, which then start from the numbers.
class ORIBI_API TextEncoder {
 public:
  virtual ~TextEncoder() = default;

  /// One row of numbers for each sample, on the CPU. It is called from several threads at once.
  virtual Tensor encode(const Tensor& batch) const = 0;
  /// `any_size` if each batch is padded with zeros to its longest row.
  virtual std::int64_t encoded_length() const = 0;
  virtual DType encoded_dtype() const = 0;
  virtual void set_vocabulary(const std::vector<std::string>& tokens, const std::vector<double>& idf_weights) = 0;
};

/// The model's batch `x`, with numbers in place of its strings.
ORIBI_API std::vector<Tensor> encoded_inputs(const Model& model, TensorList x);

}  // namespace oribi::detail
