#include "provenance.hpp"

#include <utility>

#include "storage.hpp"

namespace oribi::detail {
namespace {

struct DataProvenance final : Provenance {
  std::shared_ptr<const Signature> signature;
  std::optional<std::size_t> input;  ///< None for the first target.
};

const DataProvenance* data_provenance(const Tensor& tensor) {
  return tensor.defined() ? static_cast<const DataProvenance*>(tensor.impl()->provenance.get()) : nullptr;
}

/// A handle of its own, since the tensor may be the user's or a cache's.
Tensor marked(const Tensor& tensor, std::shared_ptr<const Provenance> provenance) {
  if (tensor.impl()->provenance == provenance) return tensor;
  auto impl = std::make_shared<TensorImpl>(*tensor.impl());
  impl->provenance = std::move(provenance);
  return Tensor(std::move(impl));
}

std::shared_ptr<DataProvenance> new_provenance(std::shared_ptr<const Signature> signature,
                                               std::optional<std::size_t> input, bool has_names) {
  auto made = std::make_shared<DataProvenance>();
  made->signature = std::move(signature);
  made->input = input;
  made->has_names = has_names;
  return made;
}

Tensor marked_input(const Tensor& x, const DatasetImpl& data, std::size_t input) {
  const InputSignature& known = input_of(*data.signature, input);
  const bool was_changed = known.resizing || !known.preprocessing.empty();
  if (!x.defined() || (known.columns.empty() && !was_changed)) return x;
  if (known.columns.empty()) return marked(x, new_provenance(data.signature, input, false));

  std::shared_ptr<const Provenance> nameless;
  if (was_changed) {
    const Signature changes{.inputs = {{.resizing = known.resizing, .preprocessing = known.preprocessing}}};
    nameless = new_provenance(std::make_shared<const Signature>(changes), 0, false);
  }
  if (data.maps > 0) return marked(x, nameless);
  const auto named = new_provenance(data.signature, input, true);
  named->without_names = nameless;
  return marked(x, named);
}

/// A view may have cut the columns apart.
bool has_its_columns(const Tensor& batch, const std::vector<std::string>& names) {
  return (batch.rank() == 2 && batch.shape()[1] == std::ssize(names)) || (batch.rank() == 1 && names.size() == 1);
}

}  // namespace

Sample with_provenance(Sample sample, const DatasetImpl& data) {
  sample.x = marked_input(sample.x, data, 0);
  for (std::size_t i = 0; i < sample.more_x.size(); ++i) sample.more_x[i] = marked_input(sample.more_x[i], data, i + 1);
  const Signature& signature = *data.signature;
  const bool has_classes = !signature.class_names.empty() && data.maps == data.maps_before_class_names;
  if (sample.y.defined() && (has_classes || (!signature.target_columns.empty() && data.maps == 0))) {
    sample.y = marked(sample.y, new_provenance(data.signature, std::nullopt, true));
  }
  return sample;
}

Sample without_provenance(const Sample& sample) {
  return map_columns(sample, [](const Tensor& tensor) { return marked(tensor, nullptr); });
}

const InputSignature& provenance_of(const Tensor& x) {
  const DataProvenance* known = data_provenance(x);
  return known != nullptr && known->input ? input_of(*known->signature, *known->input) : input_of({}, 0);
}

Signature signature_of(const Sample& batch) {
  Signature signature;
  for (const Tensor& x : batch.inputs()) {
    InputSignature& input = signature.inputs.emplace_back(provenance_of(x));
    if (!input.columns.empty() && !has_its_columns(x, input.columns)) input.columns.clear();
  }
  if (const DataProvenance* known = data_provenance(batch.y); known != nullptr && !known->input) {
    signature.class_names = known->signature->class_names;
    if (has_its_columns(batch.y, known->signature->target_columns)) {
      signature.target_columns = known->signature->target_columns;
    }
  }
  return signature;
}

}  // namespace oribi::detail
