// What the copies of a layer share.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "oribi/layer.hpp"

namespace oribi::detail {

struct Variable {
  enum class Kind : std::uint8_t { trainable, non_trainable, random_state };

  std::string name;
  Tensor tensor;
  Kind kind = Kind::trainable;
  Regularizer regularizer{};
};

struct LayerState : std::enable_shared_from_this<LayerState> {
  std::string name;            ///< Empty until it is given one or is built.
  bool name_is_final = false;  ///< It is the user's, or has been made unique among the parts of a layer.
  bool trainable = true;
  Shape declared_input;  ///< The `input_shape` option.

  bool built = false;
  int build_number = 0;   ///< Goes up when its weights are dropped, to make every copy build again.
  bool complete = false;  ///< It has been called, so all of its parts are known.
  Shape input_shape;      ///< What it was built for.
  std::optional<Device> device;
  DType dtype = DType::float32;
  std::vector<Variable> variables;
  std::vector<std::shared_ptr<LayerState>> parts;  ///< The layers inside it.

  /// Gives a future part a name that no other part has, unless its name is final.
  void name_part(Layer& part) const;
  /// Does nothing if it is a part already.
  void adopt(LayerState& part);
  /// Changes when a layer is added, frozen or thawed, which makes plans stale.
  std::uint64_t fingerprint() const;
};

/// A variable, as seen from the top of a tree of layers.
struct FoundVariable {
  std::string path;  ///< Such as "dense_1/kernel".
  const Variable* variable;
  bool is_trained;  ///< It is trainable and so is its layer.
};

/// A layer's own variables and then those of its parts, each once.
std::vector<FoundVariable> find_variables(const LayerState& top);

/// "Conv2D" gives "conv2d", and "MaxPooling2D" gives "max_pooling2d", as in Keras.
std::string snake_case(const std::string& class_name);

/// Notes the layers that its thread builds for the first time, and unless `keep` is called drops their weights again.
/// So an input of the wrong shape, which only a later layer refuses, does not leave the earlier ones built for it.
class TentativeBuilds {
 public:
  TentativeBuilds();
  TentativeBuilds(const TentativeBuilds&) = delete;
  TentativeBuilds& operator=(const TentativeBuilds&) = delete;
  ~TentativeBuilds();

  static void note(LayerState& layer);
  void keep();

 private:
  TentativeBuilds* outer_;
  std::vector<std::shared_ptr<LayerState>> built_;
};

/// While one exists, new weights on its thread are left as zeros for a file to fill, and all together may not have
/// more values than the file. So a damaged file cannot make the reader allocate much.
class WeightsFromFile {
 public:
  explicit WeightsFromFile(std::int64_t values);
  WeightsFromFile(const WeightsFromFile&) = delete;
  WeightsFromFile& operator=(const WeightsFromFile&) = delete;
  ~WeightsFromFile();
};

}  // namespace oribi::detail
