// Layers that take a list of inputs: `Add()({a, b})`.
#pragma once

#include <string>
#include <vector>

#include "oribi/detail/builtin_layer.hpp"
#include "oribi/export.h"

namespace oribi {

namespace detail {

/// Combines its inputs value by value. Their samples broadcast: an input with fewer axes gains them after the batch's.
class ORIBI_API ElementwiseMerge : public BuiltinLayer {
 protected:
  using BuiltinLayer::BuiltinLayer;
  std::vector<Tensor> call_many(const std::vector<Tensor>& inputs, bool training) override;
  virtual Tensor combine(const Tensor& a, const Tensor& b) const = 0;
};

}  // namespace detail

class ORIBI_API Add : public detail::ElementwiseMerge {
 public:
  explicit Add(const LayerOptions& options = {}) : ElementwiseMerge("Add", options) {}
  static Add from_config(const Config& /*config*/) { return Add(); }

 protected:
  Tensor combine(const Tensor& a, const Tensor& b) const override;
};

/// The first of exactly two inputs, less the second.
class ORIBI_API Subtract : public detail::ElementwiseMerge {
 public:
  explicit Subtract(const LayerOptions& options = {}) : ElementwiseMerge("Subtract", options) {}
  static Subtract from_config(const Config& /*config*/) { return Subtract(); }

 protected:
  std::vector<Tensor> call_many(const std::vector<Tensor>& inputs, bool training) override;
  Tensor combine(const Tensor& a, const Tensor& b) const override;
};

class ORIBI_API Multiply : public detail::ElementwiseMerge {
 public:
  explicit Multiply(const LayerOptions& options = {}) : ElementwiseMerge("Multiply", options) {}
  static Multiply from_config(const Config& /*config*/) { return Multiply(); }

 protected:
  Tensor combine(const Tensor& a, const Tensor& b) const override;
};

class ORIBI_API Average : public detail::ElementwiseMerge {
 public:
  explicit Average(const LayerOptions& options = {}) : ElementwiseMerge("Average", options) {}
  static Average from_config(const Config& /*config*/) { return Average(); }

 protected:
  std::vector<Tensor> call_many(const std::vector<Tensor>& inputs, bool training) override;
  Tensor combine(const Tensor& a, const Tensor& b) const override;
};

class ORIBI_API Maximum : public detail::ElementwiseMerge {
 public:
  explicit Maximum(const LayerOptions& options = {}) : ElementwiseMerge("Maximum", options) {}
  static Maximum from_config(const Config& /*config*/) { return Maximum(); }

 protected:
  Tensor combine(const Tensor& a, const Tensor& b) const override;
};

class ORIBI_API Minimum : public detail::ElementwiseMerge {
 public:
  explicit Minimum(const LayerOptions& options = {}) : ElementwiseMerge("Minimum", options) {}
  static Minimum from_config(const Config& /*config*/) { return Minimum(); }

 protected:
  Tensor combine(const Tensor& a, const Tensor& b) const override;
};

struct ConcatenateOptions {
  int axis = -1;
  Shape input_shape{};
  bool trainable = true;
  std::string name{};
};

/// Joins its inputs along an axis other than the batch's.
class ORIBI_API Concatenate : public detail::BuiltinLayer {
 public:
  explicit Concatenate(const ConcatenateOptions& options = {})
      : BuiltinLayer("Concatenate", options), axis_(options.axis) {}
  static Concatenate from_config(const Config& config);
  Config config() const override { return {{"axis", axis_}}; }

 protected:
  std::vector<Tensor> call_many(const std::vector<Tensor>& inputs, bool training) override;

 private:
  int axis_;
};

}  // namespace oribi
