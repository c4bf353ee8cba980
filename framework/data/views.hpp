// What a Dataset is made of: a chain of immutable views, each reading from the one before it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "data/columns.hpp"
#include "data/loader.hpp"
#include "oribi/dataset.hpp"

namespace oribi::detail {

class View;
using ViewPtr = std::shared_ptr<const View>;

/// Indices are checked before they reach a view, and its samples are on the CPU.
class View : public DataSource {
 public:
  /// Whether a cache would gain nothing.
  virtual bool in_memory() const { return false; }
  /// The tensors behind the samples, if there are any. `workers` threads fill a cache.
  virtual std::optional<Table> table(int /*workers*/) const { return std::nullopt; }
  /// A copy with a cache below its first random transform; null if it has none.
  virtual ViewPtr cached_below_randomness() const { return nullptr; }
};

ViewPtr table_view(const Sample& columns);
ViewPtr source_view(std::shared_ptr<const DataSource> source);
ViewPtr selection_view(ViewPtr parent, std::vector<std::int64_t> indices);
ViewPtr map_view(ViewPtr parent, std::function<Sample(const Sample&)> function);
/// `position` counts the data set's transforms, and gives each a random stream of its own.
ViewPtr transform_view(ViewPtr parent, Transform transform, std::uint64_t position);
ViewPtr cache_view(const ViewPtr& parent);

struct DatasetImpl {
  ViewPtr view;
  std::vector<Transform> transforms{};
  std::string name{};
  std::vector<std::string> class_names{};
  std::optional<std::int64_t> batch_size{};
  std::optional<int> workers{};

  static const DatasetImpl& of(const Dataset& data) { return *data.impl_; }
  static Dataset make(DatasetImpl impl) { return Dataset(std::make_shared<const DatasetImpl>(std::move(impl))); }
};

/// begin, begin + 1, ..., end - 1.
std::vector<std::int64_t> index_range(std::int64_t begin, std::int64_t end);

/// Every sample, read outside training and stacked in new tensors.
Sample stack_samples(const Dataset& data);

}  // namespace oribi::detail
