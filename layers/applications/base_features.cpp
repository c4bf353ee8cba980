#include "base_features.hpp"

#include <algorithm>
#include <optional>

#include "oribi/detail/model_access.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/layers.hpp"

namespace oribi::applications {
namespace {

using detail::ModelGraph;
using detail::ModelNode;
using detail::NodeOutput;

bool may_be_colours(std::int64_t length) { return length == 1 || length == 3 || length == 4; }

bool has_channels_first(const Shape& batch) {
  return batch.rank() == 4 && may_be_colours(batch[1]) && !may_be_colours(batch[3]);
}

const Model* nested_model(const ModelNode& node) { return dynamic_cast<const Model*>(&*node.layer); }

/// Whether it is a part of an ONNX file that has one of these operators.
bool has_operator(const Layer& layer, std::initializer_list<std::string_view> operators) {
  if (layer.type() != "Onnx") return false;
  const Config config = layer.config();
  return std::ranges::any_of(config["nodes"].items(),
                             [&](const Config& node) { return detail::is_among(node["op"].as_string(), operators); });
}

bool gives_scores(const Layer& layer) {
  if (has_operator(layer, {"Gemm", "MatMul"})) return layer.weights().size() <= 2;
  if (layer.type() != "Conv2D") return layer.type() == "Dense";
  return detail::is_among(layer.config()["activation"].as_string(), {"linear", "softmax", "sigmoid"});
}

/// The node that gives a score for each class, or the nested model that may hold it.
std::optional<std::size_t> head_node(const ModelGraph& graph) {
  const auto shape_at = [&](NodeOutput at) { return graph.nodes[at.node].shapes[at.index]; };
  const Shape scores = shape_at(graph.outputs.front());
  if (scores.rank() != 2) return std::nullopt;
  for (NodeOutput at = graph.outputs.front(); at.node >= graph.input_count && shape_at(at)[-1] == scores[-1];) {
    const ModelNode& node = graph.nodes[at.node];
    if (node.inputs.size() != 1 || node.shapes.size() != 1) break;
    const bool adds_bias = has_operator(*node.layer, {"Add"}) && node.layer->weights().size() == 1;
    if (!node.layer->weights().empty() && !adds_bias) {
      return gives_scores(*node.layer) || nested_model(node) != nullptr ? std::optional(at.node) : std::nullopt;
    }
    at = node.inputs.front();
  }
  return std::nullopt;
}

bool only_augments(const Layer& layer) {
  const auto* model = dynamic_cast<const Model*>(&layer);
  if (model == nullptr) return layer.type().starts_with("Random");
  return std::ranges::all_of(model->layers(), [](const AnyLayer& inner) { return only_augments(*inner); });
}

Symbolic called_again(const ModelNode& node, std::vector<Symbolic> inputs) {
  if (only_augments(*node.layer)) return inputs;
  CallOptions options{.training = node.form.training, .constants = node.form.constants};
  const std::size_t plain = inputs.size() - node.form.keywords.size();
  for (std::size_t i = plain; i < inputs.size(); ++i) {
    Symbolic& argument = options.arguments[node.form.keywords[i - plain]];
    argument = Symbolic{argument, inputs[i]};
  }
  inputs.resize(plain);
  return (*node.layer)(Symbolic(inputs), options);
}

Symbolic without_head(const Model& model, const Symbolic& x) {
  const ModelGraph& graph = detail::graph_of(model);
  const std::optional<std::size_t> head = head_node(graph);
  const Model* nested = head ? nested_model(graph.nodes[*head]) : nullptr;
  NodeOutput end = head ? graph.nodes[*head].inputs.front() : graph.outputs.front();
  while (graph.nodes[end.node].layer->type() == "Dropout") end = graph.nodes[end.node].inputs.front();

  std::vector<Symbolic> values{x};
  for (std::size_t n = 1; n <= end.node; ++n) {
    const auto value_at = [&](NodeOutput at) { return values[at.node][at.index]; };
    values.push_back(called_again(graph.nodes[n], detail::mapped(graph.nodes[n].inputs, value_at)));
  }
  return nested != nullptr ? without_head(*nested, values.back()[end.index]) : values.back()[end.index];
}

}  // namespace

Shape picture_shape(const Model& base) {
  if (base.input().size() == 1 && base.output().size() == 1) {
    const Shape shape = base.input_shape();
    if (shape.rank() == 3) return {shape[1], shape[2], 1};
    if (has_channels_first(shape)) return {shape[2], shape[3], shape[1]};
    if (shape.rank() == 4 && may_be_colours(shape[3])) return shape.erase(0);
  }
  detail::fail("a base takes one picture of 1, 3 or 4 channels and has one output, but ", base.name(), " has ",
               base.input().size(), " inputs, the first of shape ", base.input()[0].shape(), ", and ",
               base.output().size(), " outputs");
}

Symbolic features_of(const Model& base, Symbolic pictures, Scaling scaling) {
  const Shape takes = base.input_shape();
  const Shape given = pictures.shape();
  if (given[3] == 1 && picture_shape(base)[2] == 3) pictures = Concatenate()({pictures, pictures, pictures});
  pictures = scaled(pictures, scaling);
  if (takes.rank() == 3) pictures = Reshape({given[1], given[2]})(pictures);
  if (has_channels_first(takes)) pictures = Permute({3, 1, 2})(pictures);

  Symbolic x = without_head(base, pictures);
  if (x.shape().rank() == 4 && has_channels_first(takes)) x = Permute({2, 3, 1})(x);
  if (x.shape().rank() == 4) return GlobalAveragePooling2D()(x);
  if (x.shape().rank() == 3) return GlobalAveragePooling1D()(x);
  return x.shape().rank() == 2 ? x : Flatten()(x);
}

bool knows_its_range(const Model& base) {
  if (!base.signature().inputs.empty()) return true;
  for (const AnyLayer& layer : base.layers()) {
    if (detail::is_among(layer->type(), {"Rescaling", "Normalization"})) return true;
    if (const auto* nested = dynamic_cast<const Model*>(&*layer); nested != nullptr && knows_its_range(*nested))
      return true;
    if (!layer->weights().empty()) break;
  }
  return false;
}

void choose_what_trains(const Model& model, bool unfreezes) {
  for (const AnyLayer& layer : model.layers()) {
    const bool normalizes = layer->type() == "BatchNormalization" || has_operator(*layer, {"BatchNormalization"});
    if (normalizes || unfreezes) layer->set_trainable(!normalizes);
    if (const auto* nested = dynamic_cast<const Model*>(&*layer)) choose_what_trains(*nested, unfreezes);
  }
}

}  // namespace oribi::applications
