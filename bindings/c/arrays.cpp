#include "arrays.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "handles.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::c_api {
namespace {

static_assert(ORIBI_MAX_RANK == Shape::max_rank && ORIBI_ANY_SIZE == any_size);
static_assert(DType{ORIBI_FLOAT32} == DType::float32 && DType{ORIBI_FLOAT64} == DType::float64 &&
              DType{ORIBI_INT32} == DType::int32 && DType{ORIBI_INT64} == DType::int64 &&
              DType{ORIBI_UINT8} == DType::uint8 && DType{ORIBI_STRING} == DType::string);

Shape checked_shape(const oribi_array& array) {
  if (array.rank < 0 || array.rank > ORIBI_MAX_RANK) {
    detail::fail("the rank must be from 0 to ", Shape::max_rank, ", not ", array.rank);
  }
  Shape shape;
  for (int axis = 0; axis < array.rank; ++axis) shape = shape.insert(-1, array.shape[axis]);
  return shape;
}

Tensor copied_strings(const oribi_array& array) {
  const Shape shape = checked_shape(array);
  const Tensor copy = empty(shape, DType::string);
  const auto* texts = static_cast<const char* const*>(array.data);
  if (shape.size() > 0) check_not_null(texts, "data");
  for (std::int64_t i = 0; i < shape.size(); ++i) copy.data<std::string>()[i] = required_text(texts[i], "a string");
  return copy;
}

}  // namespace

DType checked_dtype(oribi_dtype dtype) {
  if (dtype < ORIBI_FLOAT32 || dtype > ORIBI_STRING) throw ArgumentError(detail::text(dtype, " is not an oribi_dtype"));
  return DType{dtype};
}

std::optional<std::int64_t> checked_batch_size(std::int64_t batch_size) {
  if (batch_size < 0) throw ArgumentError(detail::text("batch_size must be 0 or more, not ", batch_size));
  return batch_size == 0 ? std::nullopt : std::optional(batch_size);
}

oribi_array array_like(const Shape& shape, DType dtype, void* data) {
  oribi_array array{data, static_cast<oribi_dtype>(dtype), shape.rank(), {}};
  std::ranges::copy(shape, array.shape);
  return array;
}

void wrap_arrays(const oribi_array* arrays, std::size_t count, const char* name, bool read_only,
                 std::vector<Tensor>& tensors) {
  check_list(arrays, count, name);
  if (tensors.size() < count) tensors.resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    try {
      if (arrays[i].dtype == ORIBI_STRING) {
        tensors[i] = copied_strings(arrays[i]);
        continue;
      }
      detail::rewrap(tensors[i], arrays[i].data, checked_shape(arrays[i]), checked_dtype(arrays[i].dtype), read_only);
    } catch (const Error& error) {
      throw ArgumentError(detail::text(name, '[', i, "]: ", error.what()));
    }
  }
}

std::vector<Tensor> wrapped(const oribi_array* arrays, std::size_t count, const char* name) {
  std::vector<Tensor> tensors;
  wrap_arrays(arrays, count, name, true, tensors);
  return tensors;
}

}  // namespace oribi::c_api

using namespace oribi::c_api;

oribi_arrays::oribi_arrays(std::vector<oribi::Tensor> tensors) : Handle(std::move(tensors)), strings(value.size()) {
  for (size_t i = 0; i < value.size(); ++i) {
    if (value[i].dtype() != oribi::DType::string) continue;
    for (const std::string& text : std::span(value[i].data<std::string>(), value[i].size()))
      strings[i].push_back(text.c_str());
  }
}

oribi_status oribi_arrays_count(const oribi_arrays* arrays, size_t* count) {
  return guarded(__func__, [&] {
    check_not_null(count, "count");
    *count = held_by(arrays, "arrays").size();
  });
}

oribi_status oribi_arrays_get(const oribi_arrays* arrays, size_t index, oribi_array* array) {
  return guarded(__func__, [&] {
    check_not_null(array, "array");
    check_index(index, held_by(arrays, "arrays").size());
    const oribi::Tensor& tensor = arrays->value[index];
    const bool is_text = tensor.dtype() == oribi::DType::string;
    *array = array_like(tensor.shape(), tensor.dtype(), is_text ? arrays->strings[index].data() : tensor.raw_data());
  });
}
