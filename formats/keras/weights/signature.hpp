// A model's signature in an HDF5 file of weights, where Keras passes it over.
#pragma once

#include <map>
#include <string>

#include "containers/hdf5.hpp"
#include "oribi/model.hpp"
#include "weights/layouts.hpp"

namespace oribi::keras::detail {

void add_signature(const Model& model, LaidOutWeights& file);

class StoredSignature {
 public:
  StoredSignature() = default;
  /// Takes its arrays out of the file, which leaves the model's own.
  explicit StoredSignature(Hdf5Contents& file);

  /// False if the file has none.
  bool give_to(Model& model) const;

 private:
  std::string description_;
  std::map<std::string, Tensor> arrays_;
};

}  // namespace oribi::keras::detail
