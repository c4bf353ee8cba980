#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <utility>

#include "matching.hpp"
#include "oribi/detail/cell_numbers.hpp"
#include "oribi/detail/names.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/detail/utf8.hpp"
#include "oribi/ops.hpp"
#include "transform_view.hpp"

namespace oribi {
namespace detail {
namespace {

using Names = std::vector<std::string>;

bool holds_text(const Tensor& x) { return x.dtype() == DType::string; }
std::int64_t width_of(const Tensor& column) { return column.rank() == 1 ? 1 : column.shape()[1]; }

std::optional<std::size_t> column_named(const ColumnIndex& index, const std::string& name) {
  const std::vector<std::size_t> places = index.find(name);
  if (places.size() > 1) fail("the data has several columns named \"", excerpt(name), '"');
  return places.empty() ? std::nullopt : std::optional(places.front());
}

/// The place among `given` of each wanted column. Columns that the user picked may stand in for others, if nothing
/// speaks for another order.
std::vector<std::size_t> places_of(const Names& wanted, const Names& given, bool were_picked) {
  const ColumnIndex index(given);
  std::vector<std::size_t> places;
  Names missing;
  bool in_order = were_picked && wanted.size() == given.size();
  for (const std::string& name : wanted) {
    const std::optional<std::size_t> place = column_named(index, name);
    if (!place) missing.push_back(name);
    in_order = in_order && place.value_or(places.size()) == places.size();
    places.push_back(place.value_or(places.size()));
  }
  if (!missing.empty() && !in_order) {
    fail("the data lacks the model's column", missing.size() > 1 ? "s " : " ", names_text(missing), "; it has ",
         names_text(given));
  }
  return places;
}

/// Single columns, each of shape (N, 1) or (N).
std::vector<Tensor> split_columns(const std::vector<Tensor>& tensors) {
  std::vector<Tensor> columns;
  for (const Tensor& tensor : tensors) {
    if (holds_text(tensor) || width_of(tensor) == 1) {
      columns.push_back(holds_text(tensor) ? tensor : reshape(tensor, {tensor.shape()[0], 1}));
      continue;
    }
    const Tensor by_column = transpose(tensor);
    for (std::int64_t i = 0; i < width_of(tensor); ++i) columns.push_back(expand_dims(by_column[i], 1));
  }
  return columns;
}

Tensor joined_columns(std::vector<Tensor> columns) {
  if (columns.size() == 1) return columns.front();
  const auto differs = [&](const Tensor& column) { return column.dtype() != columns.front().dtype(); };
  if (std::ranges::any_of(columns, differs)) {
    for (Tensor& column : columns) column = cast(column, DType::float64);
  }
  return concatenate(columns, 1);
}

Names all_columns(const Signature& signature) {
  Names names;
  for (const InputSignature& input : signature.inputs)
    names.insert(names.end(), input.columns.begin(), input.columns.end());
  return names;
}

bool names_every_input(const Signature& signature) {
  return !signature.inputs.empty() &&
         std::ranges::none_of(signature.inputs, [](const InputSignature& input) { return input.columns.empty(); });
}

ViewPtr first_view(ViewPtr view) {
  while (view->parent()) view = view->parent();
  return view;
}

/// A frame has numbers where all of a column's categories happen to be numbers or gaps.
Tensor as_categories(const Tensor& numbers) {
  const auto spelled = [](double x) {
    if (std::isnan(x)) return std::string();
    return x == std::trunc(x) ? fixed_text(x, 0) : text(x);
  };
  return strings(mapped(numbers.values(), spelled));
}

/// And it has text where a column of numbers has gaps such as "?".
Tensor as_numbers(const Tensor& cells, const std::string& name) {
  const auto value_of = [&](const std::string& cell) {
    const std::string_view written = trimmed_name(cell);
    if (is_missing_number(written)) return std::numeric_limits<double>::quiet_NaN();
    const std::optional<double> value = cell_number(written, '.');
    const bool is_in_doubt = written.find(',') != std::string_view::npos && cell_number(written, ',');
    if (!value || is_in_doubt)
      fail("the model takes numbers from the column \"", excerpt(name), "\", but it holds \"", excerpt(cell), '"',
           value ? ", whose comma may be a decimal mark" : "");
    return *value;
  };
  return {{cells.size(), 1}, mapped(std::span(cells.data<const std::string>(), cells.size()), value_of)};
}

Tensor column_for_input(const Tensor& column, const std::string& name, DType type, bool takes_gaps) {
  const bool takes_text = type == DType::string;
  if (takes_text && takes_gaps && !holds_text(column)) return as_categories(column);
  if (is_floating(type) && takes_gaps && holds_text(column)) return as_numbers(column, name);
  if (holds_text(column) != takes_text) {
    fail("the model takes ", takes_text ? "text" : "numbers", " from the column \"", excerpt(name), "\", but it holds ",
         takes_text ? "numbers" : "text");
  }
  if (!takes_text && !is_floating(type) && is_floating(column.dtype()) &&
      sum(not_equal(column, floor(column))).item() > 0)
    fail("the model takes whole numbers from the column \"", excerpt(name), "\", but it has gaps or fractions");
  return column;
}

/// The wanted inputs, from the columns of a table.
std::vector<Tensor> inputs_from(const Sample& table, const Names& given, bool were_picked, const Signature& wanted,
                                const std::vector<DType>& types) {
  const std::vector<Tensor> columns = split_columns(table.inputs());
  const std::vector<std::size_t> places = places_of(all_columns(wanted), given, were_picked);
  std::vector<Tensor> inputs;
  auto place = places.begin();
  for (const InputSignature& input : wanted.inputs) {
    std::vector<Tensor> parts;
    for (const std::string& name : input.columns) {
      const Tensor& column = columns[*place++];
      parts.push_back(inputs.size() < types.size()
                          ? column_for_input(column, name, types[inputs.size()], input.takes_gaps)
                          : column);
    }
    inputs.push_back(joined_columns(std::move(parts)));
  }
  return inputs;
}

/// The file knows best what a column of few rows is, and the model's columns are then the only ones to be checked.
std::vector<Tensor> inputs_read_again(const DatasetImpl& data, const Signature& wanted,
                                      const std::vector<DType>& types) {
  Names texts;
  Names numbers;
  for (std::size_t i = 0; i < wanted.inputs.size(); ++i) {
    Names& kind = i < types.size() && types[i] == DType::string ? texts : numbers;
    kind.insert(kind.end(), wanted.inputs[i].columns.begin(), wanted.inputs[i].columns.end());
  }
  const Dataset table =
      data.column_reader(texts, numbers, std::ranges::any_of(wanted.inputs, &InputSignature::takes_gaps));
  if (table.size() != first_view(data.view)->size()) fail("the table's header is in doubt: set skip_lines");
  return inputs_from(table.tensors(), all_columns(table.signature()), true, wanted, types);
}

/// A table's transforms are on its one input of numbers, wherever that now is.
void replace_table(DatasetImpl& data, const Sample& table, Signature names) {
  const std::vector<Tensor> inputs = table.inputs();
  std::vector<std::size_t> numbers;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!holds_text(inputs[i])) numbers.push_back(i);
  }
  const auto new_place = [&] {
    if (numbers.size() != 1)
      fail("cannot move the columns of a table that has transforms and several inputs of numbers");
    return numbers.front();
  };
  for (const InputSignature& input : data.signature->inputs) {
    if (!input.preprocessing.empty()) names.inputs[new_place()].preprocessing = input.preprocessing;
  }
  data.view = rewritten(data.view, [&](const ViewPtr& view) {
    if (!view->parent()) return table_view(table);
    if (step_of(*view) == nullptr) return view;
    TransformStep step = *step_of(*view);
    step.input = new_place();
    return transform_view(view->parent(), std::move(step));
  });
  data.change_signature([&](Signature& signature) { signature.inputs = std::move(names.inputs); });
}

Sample with_inputs(Sample table, const std::vector<Tensor>& inputs) {
  table.x = inputs.front();
  table.more_x.assign(inputs.begin() + 1, inputs.end());
  return table;
}

/// Without names on both sides, only the types tell where a table's numbers go among its texts.
void order_by_type(DatasetImpl& data, const Sample& table, const std::vector<DType>& types) {
  std::vector<Tensor> left = table.inputs();
  if (left.size() != types.size()) return;
  std::vector<Tensor> inputs;
  Signature names;
  for (const DType type : types) {
    const bool is_text = type == DType::string;
    const auto next =
        std::ranges::find_if(left, [&](const Tensor& x) { return x.defined() && holds_text(x) == is_text; });
    if (next == left.end()) return;
    names.inputs.push_back({.columns = input_of(*data.signature, next - left.begin()).columns});
    inputs.push_back(std::exchange(*next, {}));
  }
  replace_table(data, with_inputs(table, inputs), names);
}

bool match_inputs(DatasetImpl& data, const Signature& model, const std::vector<DType>& types) {
  const std::shared_ptr<const Signature> given = data.signature;
  if (!is_named_table(data)) return false;
  const std::optional<SampleTable> table = first_view(data.view)->table(0);
  const Sample old = table ? table->columns : Sample();
  const auto is_string = [](DType type) { return type == DType::string; };
  const bool has_types = table && (types.empty() || std::ranges::equal(old.inputs(), types, {}, holds_text, is_string));
  if (!names_every_input(*given) || !names_every_input(model)) {
    if (table && !has_types) order_by_type(data, old, types);
    return false;
  }
  const auto columns = &InputSignature::columns;
  if (has_types && std::ranges::equal(model.inputs, given->inputs, {}, columns, columns)) return false;

  Signature wanted;
  const bool has_gaps = std::ranges::any_of(given->inputs, &InputSignature::takes_gaps);
  for (const InputSignature& input : model.inputs)
    wanted.inputs.push_back({.columns = input.columns, .takes_gaps = input.takes_gaps || has_gaps});
  const std::vector<Tensor> inputs =
      data.column_reader ? inputs_read_again(data, wanted, types)
                         : inputs_from(old, all_columns(*given), data.columns_were_picked, wanted, types);
  replace_table(data, with_inputs(old, inputs), wanted);
  return true;
}

/// Targets are always picked by the user.
void match_targets(DatasetImpl& data, const Names& wanted) {
  const Names& given = data.signature->target_columns;
  if (wanted.empty() || given.empty() || given == wanted) return;
  Sample table = first_view(data.view)->table(0)->columns;
  const std::vector<Tensor> columns = split_columns({table.y});
  std::vector<Tensor> parts;
  for (const std::size_t place : places_of(wanted, given, true)) parts.push_back(columns[place]);
  if (wanted.size() == given.size() && std::ranges::none_of(wanted, [index = ColumnIndex(given)](const auto& name) {
        return !index.find(name).empty();
      })) {
    return;  // Other targets altogether, which `fit` may teach it.
  }
  table.y = joined_columns(std::move(parts));
  data.view = rewritten(data.view, [&](const ViewPtr& view) { return view->parent() ? view : table_view(table); });
  data.change_signature([&](Signature& signature) { signature.target_columns = wanted; });
}

}  // namespace

bool is_named_table(const DatasetImpl& data) { return data.columns_were_picked || names_every_input(*data.signature); }

bool match_columns(DatasetImpl& data, const Signature& wanted, const std::vector<DType>& types) {
  match_targets(data, wanted.target_columns);
  return match_inputs(data, wanted, types);
}

bool has_column(const DatasetImpl& data, const std::string& name) {
  return !ColumnIndex(all_columns(*data.signature)).find(name).empty();
}

void match_gaps(DatasetImpl& data, const Signature& wanted) {
  std::vector<bool> chosen;
  for (std::size_t i = 0; i < std::max(wanted.inputs.size(), data.signature->inputs.size()); ++i)
    chosen.push_back(input_of(wanted, i).takes_gaps || input_of(*data.signature, i).takes_gaps);
  if (data.view->size() == 0 || std::ranges::count(chosen, true) == 0) return;
  if (std::ranges::none_of(data.read(0, {}).inputs(), holds_text)) return;
  const auto made_plain = [chosen](const Sample& sample) {
    std::vector<Tensor> inputs = sample.inputs();
    for (std::size_t i = 0; i < std::min(inputs.size(), chosen.size()); ++i) {
      Tensor& x = inputs[i];
      if (chosen[i] && holds_text(x))
        x = Tensor(x.shape(), mapped(std::span(x.data<const std::string>(), x.size()), plain_cell));
    }
    return with_inputs(sample, inputs);
  };
  const std::optional<SampleTable> table = data.maps == 0 ? first_view(data.view)->table(0) : std::nullopt;
  const auto with_plain_table = [&](const ViewPtr& view) {
    return view->parent() ? view : table_view(made_plain(table->columns));
  };
  data.view = table ? rewritten(data.view, with_plain_table) : map_view(data.view, made_plain);
}

Dataset with_plain_cells(const Dataset& table) {
  DatasetImpl plain = DatasetImpl::of(table);
  match_gaps(plain, {});
  return DatasetImpl::make(std::move(plain));
}

Dataset named_table(const Dataset& table, Signature names, ColumnReader reader) {
  DatasetImpl named = DatasetImpl::of(table);
  named.signature = std::make_shared<const Signature>(std::move(names));
  named.columns_were_picked = !reader;
  named.column_reader = std::move(reader);
  return DatasetImpl::make(std::move(named));
}

}  // namespace detail

Tensor Dataset::column(const std::string& name) const {
  const detail::Names names = detail::all_columns(signature());
  const std::optional<std::size_t> found = detail::column_named(detail::ColumnIndex(names), name);
  if (impl_->maps > 0) detail::fail("column needs a table's own names: call it before map");
  if (!found) {
    detail::fail("the data has no column \"", detail::excerpt(name), "\" among its inputs",
                 names.empty() ? "" : "; it has " + detail::names_text(names));
  }
  auto place = static_cast<std::int64_t>(*found);
  std::size_t input = 0;
  while (place >= std::ssize(signature().inputs[input].columns))
    place -= std::ssize(signature().inputs[input++].columns);
  // Cutting the table first keeps the cost that of one column.
  const std::optional<detail::SampleTable> table = detail::table_of(*this);
  Tensor all = (table ? table->columns : tensors()).inputs()[input];
  all = reshape(all, {all.shape()[0], detail::width_of(all)});
  const Dataset one(all.shape()[1] == 1 ? all : slice(all, 1, place, place + 1));
  const Tensor values = (table && !table->rows.empty() ? one.select(table->rows) : one).prefetch(0).tensors().x;
  const Signature own{.inputs = {{.columns = {names[*found]}, .takes_gaps = signature().inputs[input].takes_gaps}}};
  return detail::with_plain_cells(detail::named_table(Dataset(values), own, nullptr)).tensors().x;
}

Dataset Dataset::with_column_names(const std::vector<std::string>& inputs,
                                   const std::vector<std::string>& targets) const {
  const std::optional<detail::SampleTable> table = detail::first_view(impl_->view)->table(0);
  if (!table || impl_->maps > 0 || !transforms().empty()) {
    detail::fail("with_column_names needs plain tensors: call it before map and augment");
  }
  const auto checked_widths = [](const std::vector<Tensor>& tensors, std::size_t names, const char* kind) {
    std::vector<std::int64_t> widths;
    for (const Tensor& x : tensors) {
      if (x.rank() > 2 || (detail::holds_text(x) && detail::width_of(x) != 1)) {
        detail::fail("with_column_names: ", kind, " of shape ", x.shape(), " are not columns of a table");
      }
      widths.push_back(detail::width_of(x));
    }
    if (const auto count = std::reduce(widths.begin(), widths.end()); std::cmp_not_equal(count, names)) {
      detail::fail("with_column_names: the ", kind, " have ", count, " columns, but got ", names, " names");
    }
    return widths;
  };
  detail::DatasetImpl named = *impl_;
  named.columns_were_picked = false;
  named.column_reader = nullptr;
  named.change_signature([&](Signature& signature) {
    if (!targets.empty())
      checked_widths(table->columns.more_y.empty() ? table->columns.targets() : std::vector{table->columns.y},
                     targets.size(), "targets");
    signature.target_columns = targets;
    for (InputSignature& input : signature.inputs) input.columns.clear();
    if (inputs.empty()) return;
    auto next = inputs.begin();
    std::size_t input = 0;
    for (const std::int64_t width : checked_widths(table->columns.inputs(), inputs.size(), "inputs")) {
      detail::input_to_change(signature, input++).columns.assign(next, next + width);
      next += width;
    }
  });
  return detail::DatasetImpl::make(std::move(named));
}

}  // namespace oribi
