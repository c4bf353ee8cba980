#include "data/views.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <utility>

#include "oribi/autograd.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::detail {
namespace {

Tensor on_host(const Tensor& tensor) {
  const NoGrad no_grad;
  return tensor.device().is_cpu() ? tensor : tensor.to(Device());
}

/// A sample from the user's code.
Sample checked_sample(Sample sample, const char* origin, std::int64_t index) {
  if (!sample.x.defined()) fail(origin, " gave no x for sample ", index);
  return map_columns(std::move(sample), on_host);
}

Sample row_of(const Sample& columns, std::int64_t row) {
  return map_columns(columns, [row](const Tensor& column) { return column[row]; });
}

class TableView final : public View {
 public:
  explicit TableView(Sample columns) : columns_(std::move(columns)), size_(columns_.x.shape()[0]) {}

  std::int64_t size() const override { return size_; }
  Sample get(std::int64_t index, const ReadContext& /*context*/) const override { return row_of(columns_, index); }
  bool in_memory() const override { return true; }
  std::optional<Table> table(int /*workers*/) const override { return Table{.columns = columns_, .rows = {}}; }

 private:
  Sample columns_;
  std::int64_t size_;
};

class SourceView final : public View {
 public:
  explicit SourceView(std::shared_ptr<const DataSource> source) : source_(std::move(source)), size_(source_->size()) {
    if (size_ < 0) fail("Dataset: the source's size is ", size_);
  }

  std::int64_t size() const override { return size_; }
  Sample get(std::int64_t index, const ReadContext& context) const override {
    return checked_sample(source_->get(index, context), "the data source", index);
  }

 private:
  std::shared_ptr<const DataSource> source_;
  std::int64_t size_;
};

class SelectionView final : public View {
 public:
  SelectionView(ViewPtr parent, std::vector<std::int64_t> indices)
      : parent_(std::move(parent)), indices_(std::move(indices)) {}

  std::int64_t size() const override { return std::ssize(indices_); }
  Sample get(std::int64_t index, const ReadContext& context) const override {
    return parent_->get(indices_[index], context);
  }

  bool in_memory() const override { return parent_->in_memory(); }
  std::optional<Table> table(int workers) const override {
    const std::optional<Table> whole = parent_->table(workers);
    if (!whole) return std::nullopt;
    std::vector<std::int64_t> rows = indices_;
    if (!whole->rows.empty()) {
      for (std::int64_t& row : rows) row = whole->rows[row];
    }
    const auto jumps = [](std::int64_t row, std::int64_t next) { return next != row + 1; };
    if (std::ranges::adjacent_find(rows, jumps) != rows.end()) {
      return Table{.columns = whole->columns, .rows = std::move(rows)};
    }
    const std::int64_t first = rows.empty() ? 0 : rows.front();
    const auto cut = [&](const Tensor& column) { return column.rows(first, first + size()); };
    return Table{.columns = map_columns(whole->columns, cut), .rows = {}};
  }

  ViewPtr cached_below_randomness() const override {
    ViewPtr cached = parent_->cached_below_randomness();
    return cached ? selection_view(std::move(cached), indices_) : nullptr;
  }

 private:
  ViewPtr parent_;
  std::vector<std::int64_t> indices_;
};

class MapView final : public View {
 public:
  MapView(ViewPtr parent, std::function<Sample(const Sample&)> function)
      : parent_(std::move(parent)), function_(std::move(function)) {}

  std::int64_t size() const override { return parent_->size(); }
  Sample get(std::int64_t index, const ReadContext& context) const override {
    return checked_sample(function_(parent_->get(index, context)), "the function given to map", index);
  }

  ViewPtr cached_below_randomness() const override {
    ViewPtr cached = parent_->cached_below_randomness();
    return cached ? map_view(std::move(cached), function_) : nullptr;
  }

 private:
  ViewPtr parent_;
  std::function<Sample(const Sample&)> function_;
};

class TransformView final : public View {
 public:
  TransformView(ViewPtr parent, Transform transform, std::uint64_t position)
      : parent_(std::move(parent)), transform_(std::move(transform)), position_(position) {}

  std::int64_t size() const override { return parent_->size(); }
  Sample get(std::int64_t index, const ReadContext& context) const override {
    // Keeps these streams apart from others that are forked from the same seed, such as an epoch's order.
    constexpr std::uint64_t augmentation_stream = 0x6175676D656E74;
    Random random = Random(context.seed).fork(augmentation_stream).fork(context.epoch).fork(index).fork(position_);
    Sample sample = parent_->get(index, context);
    const Tensor x = transform_.rule().apply(sample.x, context.training ? &random : nullptr);
    if (!x.defined()) fail("the transform ", transform_.rule().name(), " gave no tensor for sample ", index);
    sample.x = on_host(x);
    return sample;
  }

  ViewPtr cached_below_randomness() const override {
    ViewPtr cached = transform_.rule().is_random() ? cache_view(parent_) : parent_->cached_below_randomness();
    return cached ? transform_view(std::move(cached), transform_, position_) : nullptr;
  }

 private:
  ViewPtr parent_;
  Transform transform_;
  std::uint64_t position_;
};

/// Holds single samples, which may differ in shape, until it is asked for a table.
class CacheView final : public View, public std::enable_shared_from_this<CacheView> {
 public:
  explicit CacheView(ViewPtr parent) : parent_(std::move(parent)), samples_(parent_->size()) {}

  std::int64_t size() const override { return parent_->size(); }
  Sample get(std::int64_t index, const ReadContext& /*context*/) const override {
    if (std::optional<Sample> kept = find(index)) return std::move(*kept);
    // The caller's context would make the contents depend on who asked first.
    Sample sample = parent_->get(index, {});
    const std::scoped_lock lock(mutex_);
    if (!samples_.empty() && !stacking_) samples_[index] = sample;
    return sample;
  }

  bool in_memory() const override { return true; }
  std::optional<Table> table(int workers) const override {
    if (size() == 0) return std::nullopt;
    const std::scoped_lock one_at_a_time(stacking_mutex_);
    if (!stacked_.x.defined()) stack(workers);
    return Table{.columns = stacked_, .rows = {}};
  }

 private:
  std::optional<Sample> find(std::int64_t index) const {
    const std::scoped_lock lock(mutex_);
    if (stacked_.x.defined()) return row_of(stacked_, index);
    if (samples_[index].x.defined()) return samples_[index];
    return std::nullopt;
  }

  void set_stacking(bool stacking) const {
    const std::scoped_lock lock(mutex_);
    stacking_ = stacking;
  }

  void stack(int workers) const {
    set_stacking(true);
    try {
      Sample all = stack_samples(DatasetImpl::make({.view = shared_from_this(), .workers = workers}));
      const std::scoped_lock lock(mutex_);
      stacked_ = std::move(all);
      samples_ = std::vector<Sample>();
    } catch (...) {
      set_stacking(false);
      throw;
    }
  }

  ViewPtr parent_;
  mutable std::mutex stacking_mutex_;
  mutable std::mutex mutex_;
  mutable std::vector<Sample> samples_;
  mutable Sample stacked_;
  mutable bool stacking_ = false;  ///< Single samples are not kept meanwhile, which would double the memory.
};

}  // namespace

ViewPtr table_view(const Sample& columns) {
  if (!columns.x.defined()) fail("Dataset: x is undefined");
  for (const Column& column : columns_of(columns)) {
    const Tensor tensor = column.in(columns);
    if (tensor.rank() == 0) fail("Dataset: ", column.name(), " is a scalar, but needs one row for each sample");
    if (tensor.shape()[0] != columns.x.shape()[0]) {
      fail("Dataset: x has ", columns.x.shape()[0], " samples, but ", column.name(), " has ", tensor.shape()[0],
           " (shapes ", columns.x.shape(), " and ", tensor.shape(), ")");
    }
  }
  return std::make_shared<TableView>(map_columns(columns, on_host));
}

ViewPtr source_view(std::shared_ptr<const DataSource> source) {
  if (!source) fail("Dataset: the source is null");
  return std::make_shared<SourceView>(std::move(source));
}

ViewPtr selection_view(ViewPtr parent, std::vector<std::int64_t> indices) {
  return std::make_shared<SelectionView>(std::move(parent), std::move(indices));
}

ViewPtr map_view(ViewPtr parent, std::function<Sample(const Sample&)> function) {
  return std::make_shared<MapView>(std::move(parent), std::move(function));
}

ViewPtr transform_view(ViewPtr parent, Transform transform, std::uint64_t position) {
  return std::make_shared<TransformView>(std::move(parent), std::move(transform), position);
}

ViewPtr cache_view(const ViewPtr& parent) {
  if (ViewPtr cached = parent->cached_below_randomness()) return cached;
  return parent->in_memory() ? parent : std::make_shared<CacheView>(parent);
}

std::vector<std::int64_t> index_range(std::int64_t begin, std::int64_t end) {
  std::vector<std::int64_t> indices(end - begin);
  std::iota(indices.begin(), indices.end(), begin);
  return indices;
}

}  // namespace oribi::detail
