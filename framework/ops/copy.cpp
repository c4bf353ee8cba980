// Copies between tensors, types and devices.
#include <algorithm>
#include <string>
#include <vector>

#include "apply.hpp"
#include "oribi/autograd.hpp"
#include "tracer.hpp"

namespace oribi {
namespace {

using detail::Backward;

/// For tensors of one type and size on different devices.
void copy_across_devices(const Tensor& to, const Tensor& from) {
  if (detail::is_traced(from)) {
    detail::fail("a traced tensor cannot move from ", from.device().name(), " to ", to.device().name());
  }
  if (to.device().is_cpu()) {
    detail::download(to, from, from.device().state().main_stream());
    from.device().synchronize();
  } else {
    detail::upload(to, stop_gradient(from).to(Device()), to.device().state().main_stream());
  }
  ++to.impl()->storage->version;
}

}  // namespace

Tensor cast(const Tensor& x, DType dtype) {
  if (x.dtype() == dtype) return x;
  return detail::with_provenance_of(x, detail::apply({backend::Op::cast, {x}, {{x.shape(), dtype}}}));
}

Tensor Tensor::to(const Device& device) const {
  if (this->device() == device) return *this;
  Tensor copy = empty(shape(), dtype(), device);
  copy_across_devices(copy, *this);
  detail::record_gradient({*this}, {copy}, [](const Backward& b) {
    // In a trace the gradient has nowhere else to be.
    return std::vector{detail::is_traced(b.dy) ? b.dy : b.dy.to(b.inputs[0].device())};
  });
  return detail::with_provenance_of(*this, std::move(copy));
}

Tensor Tensor::clone() const {
  return detail::with_provenance_of(*this, dtype() == DType::string
                                               ? copy_of(shape(), dtype(), data<std::string>(), size())
                                               : detail::apply({.op = backend::Op::cast,
                                                                .inputs = {stop_gradient(*this)},
                                                                .outputs = {detail::spec_of(*this)}}));
}

void Tensor::assign(const Tensor& source) const {
  if (source.shape() != shape()) detail::fail("assign: cannot put shape ", source.shape(), " into shape ", shape());
  detail::check_writable("assign", *this);
  if (impl_->provenance != source.impl()->provenance) impl_->provenance = source.impl()->provenance;
  if (dtype() == DType::string) {
    const Tensor copy = source.clone();
    std::move(copy.data<std::string>(), copy.data<std::string>() + size(), data<std::string>());
    return;
  }
  const NoGrad no_grad;
  if (source.device() != device() && detail::Tracer::current() == nullptr) {
    return copy_across_devices(*this, cast(source, dtype()));
  }
  const bool may_overlap =
      source.impl()->storage == impl()->storage || source.impl()->storage->is_borrowed || impl()->storage->is_borrowed;
  detail::apply_all({.op = backend::Op::cast, .inputs = {may_overlap ? source.clone() : source}, .state = {*this}});
}

}  // namespace oribi
