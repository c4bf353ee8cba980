#include "oribi/autograd.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "graph/tracer.hpp"
#include "ops/apply.hpp"

namespace oribi {
namespace detail {

/// How one tensor was computed. It is owned by that tensor, and holds the outputs detached to avoid a cycle.
struct TapeEntry {
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
  Gradient gradient;
  std::string scope;
  std::uint64_t versions = 0;

  std::uint64_t current_versions() const {
    std::uint64_t total = outputs.front().impl()->storage->version;
    for (const Tensor& input : inputs) total += input.impl()->storage->version;
    return total;
  }

  TapeEntry() = default;
  TapeEntry(const TapeEntry&) = delete;
  TapeEntry& operator=(const TapeEntry&) = delete;

  /// Unwinds a long chain in a loop, where plain destructors would overflow the stack.
  ~TapeEntry() {
    while (!inputs.empty()) {
      const Tensor input = std::move(inputs.back());
      inputs.pop_back();
      if (input.impl().use_count() != 1 || !input.impl()->tape) continue;
      std::vector<Tensor>& earlier = input.impl()->tape->inputs;
      inputs.insert(inputs.end(), earlier.begin(), earlier.end());
      earlier.clear();
    }
  }
};

}  // namespace detail

namespace {

using detail::TensorImpl;

thread_local bool recording_gradients = true;

/// The tensors between `sources` and `output`, each after those that it was computed from.
std::vector<const TensorImpl*> path_from_sources(const Tensor& output, std::unordered_set<const TensorImpl*>& on_path) {
  std::vector<const TensorImpl*> order;
  std::unordered_set<const TensorImpl*> seen{output.impl().get()};
  std::vector<std::pair<const TensorImpl*, std::size_t>> stack{{output.impl().get(), 0}};
  while (!stack.empty()) {
    const TensorImpl* tensor = stack.back().first;
    const std::size_t next = stack.back().second++;
    if (tensor->tape && next < tensor->tape->inputs.size()) {
      const TensorImpl* input = tensor->tape->inputs[next].impl().get();
      if (input->requires_grad && seen.insert(input).second) stack.emplace_back(input, 0);
      continue;
    }
    stack.pop_back();
    const auto leads_to_source = [&](const Tensor& input) { return on_path.contains(input.impl().get()); };
    if (tensor->tape && std::ranges::any_of(tensor->tape->inputs, leads_to_source)) {
      on_path.insert(tensor);
      order.push_back(tensor);
    }
  }
  return order;
}

using GradientSums = std::unordered_map<const TensorImpl*, Tensor>;

void propagate(const detail::TapeEntry& entry, const Tensor& dy, const std::unordered_set<const TensorImpl*>& on_path,
               GradientSums& sums) {
  if (entry.current_versions() != entry.versions) {
    detail::fail("gradients: a tensor was changed in place after the forward pass used it",
                 entry.scope.empty() ? "" : " in ", entry.scope, "; compute the loss again first");
  }
  std::vector<bool> needs;
  needs.reserve(entry.inputs.size());
  for (const Tensor& input : entry.inputs) needs.push_back(on_path.contains(input.impl().get()));
  const detail::OpScope scope(entry.scope);
  const std::vector<Tensor> parts = entry.gradient({dy, entry.inputs, entry.outputs, needs});
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (!needs[i] || !parts[i].defined()) continue;
    Tensor& total = sums[entry.inputs[i].impl().get()];
    total = total.defined() ? total + parts[i] : parts[i];
  }
}

}  // namespace

NoGrad::NoGrad() : was_recording_(std::exchange(recording_gradients, false)) {}
NoGrad::~NoGrad() { recording_gradients = was_recording_; }

void detail::record_gradient(std::vector<Tensor> inputs, const std::vector<Tensor>& outputs, Gradient gradient) {
  if (!recording_gradients || !is_floating(outputs.front().dtype())) return;
  if (std::ranges::none_of(inputs, &Tensor::requires_grad)) return;
  auto entry = std::make_shared<TapeEntry>();
  entry->inputs = std::move(inputs);
  for (const Tensor& output : outputs) entry->outputs.push_back(stop_gradient(output));
  entry->gradient = std::move(gradient);
  entry->scope = OpScope::current();
  entry->versions = entry->current_versions();
  outputs.front().impl()->requires_grad = true;
  outputs.front().impl()->tape = std::move(entry);
}

Tensor stop_gradient(const Tensor& x) {
  return detail::with_provenance_of(x, detail::view_of(x.impl()->storage, x.impl()->offset, x.shape(), x.dtype()));
}

std::vector<Tensor> gradients(const Tensor& loss, const std::vector<Tensor>& sources) {
  if (loss.size() != 1) detail::fail("gradients: the loss must have one value, but its shape is ", loss.shape());
  return gradients(loss, sources, ones(loss.shape(), loss.dtype(), loss.device()));
}

std::vector<Tensor> gradients(const Tensor& output, const std::vector<Tensor>& sources, const Tensor& upstream) {
  if (upstream.shape() != output.shape()) {
    detail::fail("gradients: the output has shape ", output.shape(), " but its gradient has ", upstream.shape());
  }
  if (!recording_gradients && !output.requires_grad()) detail::fail("gradients: nothing is recorded under NoGrad");
  std::unordered_set<const TensorImpl*> wanted;
  for (const Tensor& source : sources) {
    if (!source.requires_grad()) {
      detail::fail("gradients: source ", &source - sources.data(), " of shape ", source.shape(),
                   " is not tracked; call set_requires_grad() on it before computing with it");
    }
    wanted.insert(source.impl().get());
  }
  std::unordered_set<const TensorImpl*> on_path = wanted;
  std::vector<const TensorImpl*> order = path_from_sources(output, on_path);
  std::ranges::reverse(order);

  const NoGrad first_derivatives_only;
  GradientSums sums{{output.impl().get(), cast(stop_gradient(upstream), output.dtype())}};
  for (const TensorImpl* tensor : order) {
    const Tensor dy = sums[tensor];
    if (!wanted.contains(tensor)) sums.erase(tensor);
    if (dy.defined()) propagate(*tensor->tape, dy, on_path, sums);
  }

  std::vector<Tensor> results;
  for (const Tensor& source : sources) {
    const Tensor& total = sums[source.impl().get()];
    results.push_back(total.defined() ? total : zeros(source.shape(), source.dtype(), source.device()));
  }
  return results;
}

}  // namespace oribi
