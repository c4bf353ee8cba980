// The one way in which data reaches a model.
#include "matching.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "model_state.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/detail/utf8.hpp"
#include "provenance.hpp"
#include "text_inputs.hpp"

namespace oribi::detail {
namespace {

std::optional<Size2D> picture_size_of(const Model& model, std::size_t input) {
  const ModelGraph& graph = model.model_state().graph;
  if (input >= graph.input_count) return std::nullopt;
  const Shape& shape = graph.nodes[input].shapes[0];
  if (shape.rank() < 3 || shape[1] == any_size || shape[2] == any_size) return std::nullopt;
  return Size2D(shape[1], shape[2]);
}

bool has_preprocessing(const Signature& signature) {
  return std::ranges::any_of(signature.inputs,
                             [](const InputSignature& input) { return !input.preprocessing.empty(); });
}

/// A source or a map of the user's may hand on what another data set has preprocessed.
void note_foreign_preprocessing(DatasetImpl& data) {
  if (data.view->size() == 0 || data.view->in_memory() || has_preprocessing(*data.signature)) return;
  const std::vector<Tensor> inputs = data.read(0, {}).inputs();
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const InputSignature& known = provenance_of(inputs[i]);
    if (known.preprocessing.empty()) continue;
    data.change_signature([&](Signature& signature) {
      input_to_change(signature, i).resizing = known.resizing;
      signature.inputs[i].preprocessing = known.preprocessing;
    });
  }
}

/// Scaled pictures show by their values, wherever they come from. Bytes, black, and pixels that noise or a gradient has
/// pushed a little out of their range all pass. It allocates nothing.
class PixelCheck {
 public:
  void add(const Tensor& x) {
    if (!is_floating(x.dtype()) || !x.device().is_cpu()) return;
    constexpr std::int64_t enough = 1 << 20;
    const auto look_at = [&](const auto* values) {
      for (const auto value : std::span(values, std::min(x.size(), enough))) {
        lowest_ = std::min<double>(lowest_, value);
        highest_ = std::max<double>(highest_, value);
      }
    };
    x.dtype() == DType::float32 ? look_at(x.data<const float>()) : look_at(x.data<const double>());
  }

  void finish(const Model& model) const {
    if (lowest_ >= -highest_ / 4 && (highest_ == 0 || highest_ > 1)) return;
    fail(model.name(), " takes pixels from 0 to 255 and scales them itself, but these lie between ",
         static_cast<float>(lowest_), " and ", static_cast<float>(highest_), "; give it the pictures unscaled");
  }

 private:
  double lowest_ = 0;
  double highest_ = 0;
};

void check_pixels(const Model& model, const DatasetImpl& data, std::size_t input) {
  constexpr std::int64_t looked_at = 8;
  PixelCheck check;
  for (std::int64_t i = 0; i < std::min(looked_at, data.view->size()); ++i) {
    const std::vector<Tensor> inputs = data.read(i, {}).inputs();
    if (input >= inputs.size() || !is_floating(inputs[input].dtype())) return;
    check.add(inputs[input]);
  }
  check.finish(model);
}

bool has_categorical_loss(const Model& model) {
  const std::vector<Objective>& objectives = model.model_state().objectives.list;
  return !objectives.empty() && objectives.front().loss.defined() &&
         objectives.front().loss.name().find("categorical") != std::string::npos;
}

/// How many classes its first trained output tells apart; 0 if that is not known yet.
std::size_t class_count_of(const Model& model) {
  const ModelState& state = model.model_state();
  if (!model.built() || state.objectives.list.empty()) return 0;
  const Shape shape = model.output()[state.objectives.list.front().output].shape();
  return shape.rank() < 2 || shape[-1] == any_size ? 0 : std::max<std::int64_t>(shape[-1], 2);
}

/// A map may have put something else in their place, as for an autoencoder.
bool has_labels(const Model& model, const DatasetImpl& data) {
  if (data.signature->class_names.empty() || data.view->size() == 0) return false;
  if (data.maps == data.maps_before_class_names || has_categorical_loss(model)) return true;
  const Tensor y = data.read(0, {}).y;
  const auto is_row_of = [&](const std::vector<std::string>& names) { return y.size() == std::ssize(names); };
  return y.defined() && (y.size() == 1 || is_row_of(data.signature->class_names) || is_row_of(model.class_names()));
}

/// One-hot columns of a table, whose names are those of classes.
void name_classes_by_columns(const Signature& wanted, DatasetImpl& data) {
  if (wanted.class_names.empty() || !wanted.target_columns.empty() || !data.signature->class_names.empty() ||
      data.signature->target_columns.size() < 2) {
    return;
  }
  data.change_signature(
      [](Signature& signature) { signature.class_names = std::exchange(signature.target_columns, {}); });
  data.maps_before_class_names = 0;
}

void match_labels(const Model& model, DatasetImpl& data, Purpose purpose) {
  const std::vector<std::string>& known = model.class_names();
  const bool learns = purpose != Purpose::evaluate;
  if (!has_labels(model, data)) {
    data.change_signature([&](Signature& signature) { signature.class_names = known; });
    return;
  }
  const std::vector<std::string>& given = data.signature->class_names;
  const std::size_t count = class_count_of(model);
  if (!known.empty()) return match_classes(data, known, learns ? count : 0);
  if (!learns && given.size() < count && (has_categorical_loss(model) || given.size() == 1)) {
    fail("the model has ", count, " classes without names, so it cannot tell which of them are the data's ",
         names_text(given), "; give the model its class names");
  }
}

/// A model that has not learnt its columns takes those that its inputs are named after, if each is one value.
Signature with_columns_of_inputs(const Model& model, const DatasetImpl& data) {
  Signature wanted = model.signature();
  const ModelState& state = model.model_state();
  const std::size_t count = state.graph.input_count;
  const auto is_named = [](const InputSignature& input) { return !input.columns.empty(); };
  if (!is_named_table(data) || std::cmp_equal(std::ranges::count_if(wanted.inputs, is_named), count)) return wanted;
  std::vector<std::string> names = state.keys.inputs;
  std::size_t found = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const ModelNode& input = state.graph.nodes[i];
    if (const Shape& shape = input.shapes[0]; shape.rank() > 2 || (shape.rank() == 2 && shape[1] != 1)) return wanted;
    if (i == names.size()) names.push_back(input.layer->name());
    found += has_column(data, names[i]) ? 1 : 0;
  }
  if (found == 0 || (found < count && data.signature->inputs.size() == count)) return wanted;
  for (std::size_t i = 0; i < count; ++i) input_to_change(wanted, i).columns = {names[i]};
  return wanted;
}

/// A frame's reader turns codes such as "01" into numbers, which must not pass for unseen categories.
void check_numbers_as_categories(const Model& model, const Dataset& given, const DatasetImpl& matched) {
  if (matched.maps > 0 || DatasetImpl::of(given).column_reader) return;
  for (std::size_t i = 0; i < matched.signature->inputs.size(); ++i) {
    const Layer* reader = text_reader_of(model, i);
    const std::vector<std::string>& names = matched.signature->inputs[i].columns;
    if (reader == nullptr || names.size() != 1 || !has_column(DatasetImpl::of(given), names[0]) ||
        is_text(given.column(names[0]))) {
      continue;
    }
    const TextEncoder& encoder = *as_text_encoder(*reader);
    const Tensor spelled = DatasetImpl::make(matched).column(names[0]);
    for (const std::string& value : std::span(spelled.data<const std::string>(), spelled.size())) {
      if (value.empty() || encoder.knows(value)) continue;
      fail("the column \"", excerpt(names[0]), "\" holds numbers, and ", value,
           " is none of the model's categories; read it as text, so that codes such as 01 keep their spelling");
    }
  }
}

}  // namespace

Dataset matched_to(const Model& model, const Dataset& data, Purpose purpose) {
  const ModelState& state = model.model_state();
  const Signature wanted = with_columns_of_inputs(model, DatasetImpl::of(data));
  if (!state.signature.conflict.empty()) {
    fail(model.name(), " cannot tell what to do to its input: ", state.signature.conflict,
         "; say it with set_signature, or clear the signature");
  }
  DatasetImpl matched = DatasetImpl::of(data);
  std::vector<DType> types;
  types.reserve(state.graph.input_count);
  for (std::size_t i = 0; i < state.graph.input_count; ++i) types.push_back(state.graph.nodes[i].dtypes[0]);
  const Signature only_inputs{.inputs = wanted.inputs};
  const bool moved = match_columns(matched, purpose == Purpose::predict ? only_inputs : wanted, types);
  if (moved) check_numbers_as_categories(model, data, matched);
  match_gaps(matched, wanted);

  if (purpose == Purpose::fit || has_preprocessing(wanted)) note_foreign_preprocessing(matched);
  for (std::size_t i = 0; i < wanted.inputs.size(); ++i) {
    match_preprocessing(matched, wanted.inputs[i], {i, picture_size_of(model, i), purpose == Purpose::fit, moved});
    if (wanted.inputs[i].takes_pixels) check_pixels(model, matched, i);
  }
  if (purpose == Purpose::predict) return DatasetImpl::make(std::move(matched));

  name_classes_by_columns(wanted, matched);
  match_labels(model, matched, purpose);
  // Data without names is taken to be in the model's order.
  matched.change_signature([&](Signature& signature) {
    for (std::size_t i = 0; i < wanted.inputs.size(); ++i) {
      if (input_of(signature, i).columns.empty()) input_to_change(signature, i).columns = wanted.inputs[i].columns;
    }
    for (std::size_t i = 0; i < signature.inputs.size(); ++i) {
      signature.inputs[i].takes_pixels = input_of(wanted, i).takes_pixels;
      signature.inputs[i].takes_gaps |= input_of(wanted, i).takes_gaps;
    }
    if (signature.target_columns.empty()) signature.target_columns = wanted.target_columns;
  });
  return DatasetImpl::make(std::move(matched));
}

bool picks_columns(const Model& model, const Dataset& table) {
  return !input_of(with_columns_of_inputs(model, DatasetImpl::of(table)), 0).columns.empty();
}

bool needs_matching(const Model& model, TensorList x) {
  const Signature& wanted = model.signature();
  if (!model.model_state().signature.conflict.empty()) return true;
  for (std::size_t i = 0; i < wanted.inputs.size(); ++i) {
    const InputSignature& input = wanted.inputs[i];
    if (!input.preprocessing.empty()) return true;
    if (i >= x.size()) continue;
    if (input.takes_gaps && x[i].dtype() == DType::string) return true;
    if (input.takes_pixels) {
      PixelCheck check;
      check.add(x[i]);
      check.finish(model);
    }
    const std::vector<std::string>& given = provenance_of(x[i]).columns;
    if (!input.columns.empty() && !given.empty() && given != input.columns) return true;
    const std::optional<Size2D> size = input.resizing ? picture_size_of(model, i) : std::nullopt;
    if (!size || x[i].rank() < 3) continue;
    const Shape& shape = x[i].shape();
    const bool fits_as_batch = Size2D(shape[1], shape[2]) == *size;
    if (!fits_as_batch && (shape.rank() > 3 || Size2D(shape[0], shape[1]) != *size)) return true;
  }
  return false;
}

}  // namespace oribi::detail
