#include "parts/model_facts.hpp"

#include <algorithm>

#include "command_line/arguments.hpp"
#include "oribi/augmentation.hpp"
#include "oribi/detail/model_access.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::cli {
namespace {

std::string tensors_text(const Symbolic& tensors, const std::vector<std::string>& names) {
  std::vector<std::string> parts(tensors.size());
  for (std::size_t i = 0; i < parts.size(); ++i) {
    parts[i] =
        detail::text(names.empty() ? tensors[i].name() : names[i], ' ', tensors[i].shape(), ' ', tensors[i].dtype());
  }
  return detail::join(parts);
}

/// An input's node has the input's own number.
std::optional<std::int64_t> id_count_of_node(const Model& model, std::size_t source) {
  const std::vector<detail::ModelNode>& nodes = detail::graph_of(model).nodes;
  std::optional<std::int64_t> least;
  for (std::size_t n = 0; n < nodes.size(); ++n) {
    const Layer& layer = *nodes[n].layer;
    for (std::size_t place = 0; place < nodes[n].inputs.size(); ++place) {
      if (nodes[n].inputs[place].node != source) continue;
      std::optional<std::int64_t> count;
      if (const auto* nested = dynamic_cast<const Model*>(&layer)) {
        count = id_count_of_node(*nested, place);
      } else if (layer.type() == "Embedding") {
        count = layer.config()["input_dim"].as_integer();
      } else if (layer.type() == "Reshape" || layer.type() == "Flatten") {
        count = id_count_of_node(model, n);
      }
      if (count) least = std::min(*count, least.value_or(*count));
    }
  }
  return least;
}

}  // namespace

std::string inputs_text(const Model& model) { return tensors_text(model.input(), {}); }

std::string outputs_text(const Model& model) { return tensors_text(model.output(), model.output_names()); }

void check_one_per_input(const Model& model, const std::string& what, std::size_t count) {
  if (count == model.input().size()) return;
  throw UsageError(
      detail::text("got ", count, ' ', what, ", but the model needs one for each input: ", inputs_text(model)));
}

void check_one_per_output(const Model& model, const std::string& what, std::size_t count) {
  if (count == model.output().size()) return;
  throw UsageError(
      detail::text("got ", count, ' ', what, ", but the model needs one for each output: ", outputs_text(model)));
}

Loss loss_of(const Model& model, std::size_t output) {
  const std::optional<CompileOptions>& compiled = detail::compile_settings(model);
  if (!compiled) return {};
  const std::string name = model.output_names()[output];
  for (std::size_t i = 0; i < compiled->outputs.size(); ++i) {
    const OutputOptions& own = compiled->outputs[i];
    if (own.loss.defined() && (own.name.empty() ? i == output : own.name == name)) return own.loss;
  }
  return compiled->loss;
}

bool has_loss(const Model& model) {
  for (std::size_t i = 0; i < model.output().size(); ++i) {
    if (loss_of(model, i).defined()) return true;
  }
  return false;
}

std::string why_no_loss(const Model& model) {
  const std::string& reason = detail::why_not_compiled(model);
  return reason.empty() ? "" : ", since " + reason;
}

bool takes_class_numbers(const Loss& loss) { return loss.defined() && loss.name().starts_with("sparse_"); }

bool takes_logits(const Loss& loss) { return loss.defined() && loss.config().get("from_logits", false).as_bool(); }

std::optional<std::int64_t> id_count(const Model& model, std::size_t input) { return id_count_of_node(model, input); }

bool takes_text(const Model& model, std::size_t input) { return model.input()[input].dtype() == DType::string; }

InputSignature input_signature(const Model& model, std::size_t input) {
  const std::vector<InputSignature>& inputs = model.signature().inputs;
  return input < inputs.size() ? inputs[input] : InputSignature();
}

std::optional<double> saved_scale(const Model& model) {
  for (const InputSignature& input : model.signature().inputs) {
    for (const Transform& step : input.preprocessing) {
      if (step.rule().name() == "rescale") return step.rule().config()["scale"].as_number();
    }
  }
  return std::nullopt;
}

void set_scale(Model& model, std::optional<double> scale) {
  if (!scale) return;
  Signature signature = model.signature();
  signature.inputs.resize(model.input().size());
  for (std::size_t i = 0; i < signature.inputs.size(); ++i) {
    const DType dtype = model.input()[i].dtype();
    if (takes_text(model, i) || dtype == DType::int32 || dtype == DType::int64 || id_count(model, i)) continue;
    std::vector<Transform>& steps = signature.inputs[i].preprocessing;
    auto place = std::ranges::find(steps, "rescale", [](const Transform& step) { return step.rule().name(); });
    place = place == steps.end() ? steps.begin() : steps.erase(place);
    if (*scale != 1) steps.insert(place, augment::rescale(*scale));
  }
  model.set_signature(signature);
}

}  // namespace oribi::cli
