// Making tensors and reading them. What takes part in autograd or tracing is in ops/.
#include "oribi/tensor.hpp"

#include <algorithm>
#include <cstring>
#include <ostream>

#include "oribi/backend/dispatch.hpp"
#include "oribi/backend/elementwise_math.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/detail/utf8.hpp"
#include "storage.hpp"
#include "tracer.hpp"

namespace oribi {
namespace {

using detail::fail;

/// A tensor whose element i is value_at(i), made on the host so that it is a constant even inside a trace.
template <class Function>
Tensor generate(const Shape& shape, DType dtype, const Device& device, Function value_at) {
  const Tensor host = empty(shape, dtype);
  backend::dispatch(detail::backend_type(dtype), [&]<class T>() {
    T* out = static_cast<T*>(detail::overwrite(host));
    const std::int64_t count = host.size();
    for (std::int64_t i = 0; i < count; ++i) out[i] = backend::convert<T>(value_at(i));
  });
  return host.to(device);
}

Tensor tensor_of_strings(const Shape& shape, std::vector<std::string> texts) {
  auto storage = std::make_shared<detail::Storage>(detail::cpu_device(), shape.size() * size_of(DType::string));
  storage->strings = std::move(texts);
  storage->memory = storage->strings.data();
  storage->is_borrowed = true;
  return detail::view_of(std::move(storage), 0, shape, DType::string);
}

void check_value_count(const Shape& shape, std::size_t count) {
  if (static_cast<std::int64_t>(count) != shape.size()) {
    fail("a tensor of shape ", shape, " holds ", shape.size(), " values, but ", count, " were given");
  }
}

void check_readable(const Tensor& tensor) {
  if (detail::is_traced(tensor)) {
    fail("cannot read a traced tensor: it has no values until the graph runs. A layer that reads values must not ",
         "declare itself traceable");
  }
}

char* host_memory_of(const Tensor& tensor) {
  check_readable(tensor);
  const Device device = tensor.device();
  if (!device.is_cpu()) fail("this tensor is on ", device.name(), "; use to(Device()) to reach its memory");
  return static_cast<char*>(tensor.impl()->storage->memory) + tensor.impl()->offset;
}

Tensor untracked(const Tensor& x) { return detail::view_of(x.impl()->storage, x.impl()->offset, x.shape(), x.dtype()); }

Tensor readable_on_host(const Tensor& tensor) {
  check_readable(tensor);
  return untracked(tensor).to(Device());
}

void print_values(std::string& out, const Tensor& tensor) {
  constexpr std::int64_t shown_at_each_end = 4;
  if (tensor.rank() == 0 && tensor.dtype() == DType::string) {
    out += '"' + detail::excerpt(*tensor.data<const std::string>()) + '"';
    return;
  }
  if (tensor.rank() == 0) {
    backend::dispatch(detail::backend_type(tensor.dtype()),
                      [&]<class T>() { out += detail::text(*tensor.data<const T>()); });
    return;
  }
  const std::int64_t length = tensor.shape()[0];
  out += '[';
  for (std::int64_t i = 0; i < length; ++i) {
    if (i > 0) out += ", ";
    if (i == shown_at_each_end && length > 3 * shown_at_each_end) {
      out += "..., ";
      i = length - shown_at_each_end;
    }
    print_values(out, tensor[i]);
  }
  out += ']';
}

}  // namespace

Tensor::Tensor(const Shape& shape, std::initializer_list<double> values, DType dtype) {
  check_value_count(shape, values.size());
  *this = generate(shape, dtype, {}, [&](std::int64_t i) { return values.begin()[i]; });
}

Tensor Tensor::copy_of(const Shape& shape, DType dtype, const void* values, std::size_t count) {
  check_value_count(shape, count);
  Tensor tensor = empty(shape, dtype);
  if (dtype == DType::string) {
    std::copy_n(static_cast<const std::string*>(values), count, tensor.data<std::string>());
  } else if (count > 0) {
    std::memcpy(detail::overwrite(tensor), values, tensor.byte_size());
  }
  return tensor;
}

void detail::rewrap(Tensor& tensor, const void* values, const Shape& shape, DType dtype, bool read_only) {
  const std::int64_t bytes = shape.size() * size_of(dtype);
  if (values == nullptr && bytes > 0) fail("wrap: the buffer for shape ", shape, " is null");
  // Kernels tell alignment by a tensor's offset, so its storage starts at the boundary before it.
  const auto address = reinterpret_cast<std::uintptr_t>(values);
  const auto offset = static_cast<std::int64_t>(address % backend::alignment);
  if (dtype != DType::string && offset % size_of(dtype) != 0) fail("wrap: the buffer is not aligned for ", dtype);
  const bool can_reuse = tensor.defined() && tensor.impl().use_count() == 1 && tensor.impl()->storage->is_borrowed &&
                         tensor.impl()->storage.use_count() == 1;
  if (!can_reuse) tensor = view_of(std::make_shared<Storage>(cpu_device(), 0), 0, shape, dtype);
  TensorImpl& impl = *tensor.impl();
  impl = {std::move(impl.storage), offset, shape, dtype};
  impl.storage->bytes = offset + bytes;
  impl.storage->is_borrowed = true;
  impl.storage->is_read_only = read_only;
  impl.storage->memory = reinterpret_cast<void*>(address - offset);  // NOLINT(performance-no-int-to-ptr)
}

const std::shared_ptr<detail::TensorImpl>& Tensor::impl() const {
  if (!impl_) fail("this tensor is undefined: nothing was ever assigned to it");
  return impl_;
}

const Shape& Tensor::shape() const { return impl()->shape; }
DType Tensor::dtype() const { return impl()->dtype; }
Device Tensor::device() const { return Device(*impl()->storage->device); }
bool Tensor::requires_grad() const { return impl()->requires_grad; }

Tensor Tensor::set_requires_grad(bool required) const {
  if (required && !is_floating(dtype())) fail("only floating-point tensors have gradients; this one is ", dtype());
  impl()->requires_grad = impl()->is_marked = required;
  return *this;
}

void* Tensor::checked_data(DType expected, bool for_writing) const {
  if (dtype() != expected) fail("this tensor holds ", dtype(), ", not ", expected);
  char* const memory = host_memory_of(*this);
  if (for_writing && !impl_->storage->may_change_unseen()) impl_->storage->is_exposed = true;
  return memory;
}

void* Tensor::raw_data() const {
  detail::check_numeric(dtype());
  return checked_data(dtype(), true);
}

std::string_view detail::tensor_bytes(const Tensor& tensor) {
  check_numeric(tensor.dtype());
  return {host_memory_of(tensor), static_cast<std::size_t>(tensor.byte_size())};
}

void* detail::overwrite(const Tensor& tensor) {
  check_numeric(tensor.dtype());
  ++tensor.impl()->storage->version;
  return host_memory_of(tensor);
}

std::vector<double> Tensor::values() const {
  const Tensor host = readable_on_host(*this);
  return backend::dispatch(detail::backend_type(dtype()), [&]<class T>() {
    return std::vector<double>(host.data<const T>(), host.data<const T>() + host.size());
  });
}

double Tensor::item() const {
  if (size() != 1) fail("item() needs a tensor with one value; this one has shape ", shape());
  return values().front();
}

double Tensor::at(const std::vector<std::int64_t>& index) const {
  if (std::ssize(index) != rank()) fail("at() got ", index.size(), " indices for a tensor of shape ", shape());
  Tensor element = untracked(*this);
  for (const std::int64_t position : index) element = element[position];
  return element.item();
}

std::string Tensor::to_string() const {
  if (!defined()) return "undefined";
  std::string out = detail::text(dtype(), shape(), ' ');
  if (detail::is_traced(*this)) return out + "traced";
  print_values(out, readable_on_host(*this));
  return out;
}

std::ostream& operator<<(std::ostream& stream, const Tensor& tensor) { return stream << tensor.to_string(); }

Tensor empty(const Shape& shape, DType dtype, const Device& device) {
  if (dtype == DType::string) {
    if (!device.is_cpu()) fail("strings stay on the CPU, and cannot go to ", device.name());
    return tensor_of_strings(shape, std::vector<std::string>(shape.size()));
  }
  auto storage = detail::allocate_storage(device.state(), shape.size() * size_of(dtype));
  if (const detail::Tracer* tracer = detail::Tracer::current()) storage->trace = tracer->id();
  return detail::view_of(std::move(storage), 0, shape, dtype);
}

Tensor full(const Shape& shape, double value, DType dtype, const Device& device) {
  return generate(shape, dtype, device, [=](std::int64_t) { return value; });
}

Tensor zeros(const Shape& shape, DType dtype, const Device& device) { return full(shape, 0, dtype, device); }
Tensor ones(const Shape& shape, DType dtype, const Device& device) { return full(shape, 1, dtype, device); }

Tensor strings(std::vector<std::string> texts) {
  const Shape shape{std::ssize(texts)};
  return tensor_of_strings(shape, std::move(texts));
}

Tensor arange(std::int64_t count, DType dtype, const Device& device) {
  return generate({count}, dtype, device, [](std::int64_t i) { return i; });
}

}  // namespace oribi
