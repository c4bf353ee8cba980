#pragma once

#include <cstddef>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "oribi/config.hpp"
#include "oribi/dtype.hpp"
#include "oribi/export.h"
#include "oribi/shape.hpp"

namespace oribi {

namespace detail {
struct SymbolicNode;

/// One output of one call of a layer.
struct SymbolicValue {
  std::shared_ptr<SymbolicNode> node;
  std::size_t index = 0;
  friend bool operator==(const SymbolicValue&, const SymbolicValue&) = default;
};
}  // namespace detail

/// Stands for a tensor, or for a list of them such as `{a, b}`, while a functional model is put together. `Input`
/// makes the first, and calling a layer on one makes the next.
class ORIBI_API Symbolic {
 public:
  Symbolic() = default;
  Symbolic(std::initializer_list<Symbolic> parts) : Symbolic(std::vector<Symbolic>(parts)) {}
  Symbolic(const std::vector<Symbolic>& parts);
  explicit Symbolic(const detail::SymbolicValue& value) : values_(1, value) {}

  /// How many tensors it stands for.
  std::size_t size() const { return values_.size(); }
  Symbolic operator[](std::size_t index) const;

  /// With `any_size` for the batch and for lengths that are left open. This and the next two need a single tensor.
  Shape shape() const;
  DType dtype() const;
  /// That of the layer that makes it.
  std::string name() const;

  const std::vector<detail::SymbolicValue>& values() const { return values_; }

 private:
  std::vector<detail::SymbolicValue> values_;
};

struct InputOptions {
  std::optional<DType> dtype{};  ///< Data is converted to it. By default, and for any floating type, `floatx`.
  std::string name{};
};

/// Where data enters a functional model, or the first entry of a Sequential. `shape` is that of one sample; a length
/// may be `any_size`.
ORIBI_API Symbolic Input(const Shape& shape, const InputOptions& options = {});

struct CallOptions {
  std::optional<bool> training{};               ///< Fixes the mode of this call, whether or not the model is training.
  std::map<std::string, Symbolic> arguments{};  ///< These two are as in LayerCall.
  std::map<std::string, Config> constants{};
};

}  // namespace oribi
