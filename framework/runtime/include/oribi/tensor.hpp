#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "oribi/device.hpp"
#include "oribi/dtype.hpp"
#include "oribi/export.h"
#include "oribi/shape.hpp"

namespace oribi {

class Tensor;

namespace detail {
struct TensorImpl;
/// Makes `tensor` wrap this buffer. It allocates nothing if `tensor` is the only handle on an earlier one.
ORIBI_API void rewrap(Tensor& tensor, const void* values, const Shape& shape, DType dtype, bool read_only);
/// The bytes of a tensor of numbers on the CPU, for reading. Unlike `raw_data`, this never costs a model its speed.
ORIBI_API std::string_view tensor_bytes(const Tensor& tensor);
}  // namespace detail

/// A dense row-major array. Copies are cheap handles on the same values. Tensors start on the CPU; an op runs on the
/// GPU if one of its inputs is there, and reading a value brings it back.
class ORIBI_API Tensor {
 public:
  /// No tensor at all: `defined()` is false.
  Tensor() = default;
  /// `Tensor({2, 2}, {1, 2, 3, 4})`.
  Tensor(const Shape& shape, std::initializer_list<double> values, DType dtype = DType::float32);
  /// Copies the values and keeps their type.
  template <class T>
  Tensor(const Shape& shape, const std::vector<T>& values)
      : Tensor(copy_of(shape, detail::dtype_of<T>(), values.data(), values.size())) {}
  explicit Tensor(std::shared_ptr<detail::TensorImpl> impl) : impl_(std::move(impl)) {}
  /// A CPU tensor on the caller's dense row-major buffer, without a copy. The buffer must outlive it and its views. If
  /// the buffer is const, oribi refuses to write to the tensor.
  template <class T>
  static Tensor wrap(T* values, const Shape& shape) {
    Tensor tensor;
    detail::rewrap(tensor, values, shape, detail::dtype_of<std::remove_const_t<T>>(), std::is_const_v<T>);
    return tensor;
  }

  bool defined() const { return impl_ != nullptr; }
  const Shape& shape() const;
  int rank() const { return shape().rank(); }
  std::int64_t size() const { return shape().size(); }
  DType dtype() const;
  std::int64_t byte_size() const { return size() * size_of(dtype()); }
  Device device() const;

  /// The only value of a one-element tensor.
  double item() const;
  double at(const std::vector<std::int64_t>& index) const;
  /// Every value, in row-major order.
  std::vector<double> values() const;
  std::string to_string() const;

  /// The memory of a tensor on the CPU. T must be its type, and const if you only read: a weight that may be written
  /// through a pointer is from then on packed at each prediction, not once.
  template <class T>
  T* data() const {
    return static_cast<T*>(checked_data(detail::dtype_of<std::remove_const_t<T>>(), !std::is_const_v<T>));
  }
  /// Likewise, the bytes of a tensor of numbers.
  void* raw_data() const;

  /// Entry `index` of the first axis, sharing this tensor's memory.
  Tensor operator[](std::int64_t index) const;
  /// Entries [begin, end) of the first axis, sharing this tensor's memory.
  Tensor rows(std::int64_t begin, std::int64_t end) const;
  /// This tensor if it is already there, else a copy. Gradients flow back through it.
  Tensor to(const Device& device) const;
  /// The same values in memory of their own, outside autograd.
  Tensor clone() const;
  /// Overwrites the values, for every handle on them. `source` has this shape and any type and device.
  void assign(const Tensor& source) const;

  /// Whether ops on this tensor are recorded for `gradients`.
  bool requires_grad() const;
  /// Makes a floating-point tensor one to differentiate by, or stops that. Returns it.
  Tensor set_requires_grad(bool required = true) const;

  const std::shared_ptr<detail::TensorImpl>& impl() const;

 private:
  static Tensor copy_of(const Shape& shape, DType dtype, const void* values, std::size_t count);
  void* checked_data(DType expected, bool for_writing) const;

  std::shared_ptr<detail::TensorImpl> impl_;
};

/// An argument that is one tensor, `{a, b}` or a vector of them. It only refers to them, so do not keep one.
class TensorList : public std::span<const Tensor> {
 public:
  TensorList() = default;
  TensorList(const Tensor& tensor) : span(&tensor, 1) {}
  TensorList(std::initializer_list<Tensor> tensors) : span(tensors.begin(), tensors.size()) {}
  TensorList(const std::vector<Tensor>& tensors) : span(tensors) {}
};

ORIBI_API std::ostream& operator<<(std::ostream& stream, const Tensor& tensor);

/// Uninitialized values, to be written through `data` or `assign`.
ORIBI_API Tensor empty(const Shape& shape, DType dtype = DType::float32, const Device& device = {});
ORIBI_API Tensor full(const Shape& shape, double value, DType dtype = DType::float32, const Device& device = {});
ORIBI_API Tensor zeros(const Shape& shape, DType dtype = DType::float32, const Device& device = {});
ORIBI_API Tensor ones(const Shape& shape, DType dtype = DType::float32, const Device& device = {});
/// A batch of UTF-8 texts, of shape (N).
ORIBI_API Tensor strings(std::vector<std::string> texts);
/// 0, 1, ..., count - 1.
ORIBI_API Tensor arange(std::int64_t count, DType dtype = DType::int32, const Device& device = {});

}  // namespace oribi
