#include "reading/calls.hpp"

#include <algorithm>
#include <utility>

#include "oribi/detail/lasting.hpp"
#include "oribi/detail/model_access.hpp"
#include "reading/layer_options.hpp"
#include "vocabulary.hpp"

namespace oribi::keras::detail {
namespace {

bool is_source(const Config& value) {
  return value.is_array() && value.items().size() >= 3 && value.items()[0].is_string() && value.items()[1].is_number();
}

TensorSource source_of(const Config& triple) {
  if (!is_source(triple)) fail("a tensor must be given as [layer, call, output], not as ", option_text("", triple));
  return {triple.items()[0].as_string(), triple.items()[1].as_integer(), triple.items()[2].as_integer()};
}

/// A dictionary counts in the order of its keys.
std::vector<Config::Member> by_key(const Config& dictionary) {
  std::vector<Config::Member> members = dictionary.members();
  std::ranges::sort(members, {}, &Config::Member::first);
  return members;
}

void collect_tensors(const Config& value, std::vector<TensorSource>& tensors) {
  if (is_source(value)) {
    tensors.push_back(source_of(value));
  } else if (value.is_array()) {
    for (const Config& item : value.items()) collect_tensors(item, tensors);
  } else if (value.is_object() && value.get("class_name", {}) == "__keras_tensor__") {
    tensors.push_back(source_of(value["config"]["keras_history"]));
  } else if (value.is_object()) {
    for (const auto& [key, member] : by_key(value)) collect_tensors(member, tensors);
  }
}

Argument argument_of(const Config& value) {
  Argument argument;
  collect_tensors(value, argument.tensors);
  if (argument.tensors.empty()) argument.constant = value;
  return argument;
}

void read_keywords(const Config& keywords, WrittenCall& call) {
  for (const auto& [key, value] : keywords.members()) {
    if (!value.is_null()) call.keywords[key] = argument_of(value);
  }
}

/// Keras 2 lists the tensors of the first argument, each with all the keywords.
void read_listed_inputs(const Config& node, WrittenCall& call) {
  if (!is_source(node) && node.is_object()) {
    for (const auto& [key, member] : by_key(node)) read_listed_inputs(member, call);
  } else if (!is_source(node)) {
    for (const Config& item : node.items()) read_listed_inputs(item, call);
  } else {
    if (node.items()[0] == "_CONSTANT_VALUE") {
      call.positional.front().constant = node.items()[2];
    } else {
      call.positional.front().tensors.push_back(source_of(node));
    }
    if (node.items().size() > 3 && node.items()[3].is_object()) read_keywords(node.items()[3], call);
  }
}

/// Until 3.16, Keras 3 could note a layer's default mode as if the user had given it, and then did not obey it.
bool is_noted_default(bool training, const std::string& keras_class, KerasVersion version) {
  if (version.major != 3 || version.minor >= 16) return false;
  if (keras_class.starts_with("Random")) return training;
  return !training && (keras_class.find("Dropout") != std::string::npos || keras_class.starts_with("Gaussian"));
}

Config scaled(const Config& constant, double (*change)(double)) {
  if (!constant.is_array()) return change(constant.as_number());
  std::vector<Config> items = constant.items();
  for (Config& item : items) item = scaled(item, change);
  return Config::array(std::move(items));
}

/// The scale and offset that do to a tensor what the operator does with the constant.
Config rescaling_for(char symbol, const Config& constant, bool constant_is_first) {
  if (symbol == '+') return {{"scale", 1}, {"offset", constant}};
  if (symbol == '*') return {{"scale", constant}, {"offset", 0}};
  if (symbol == '/' && constant_is_first) fail("oribi does not implement division by a tensor");
  if (symbol == '/') return {{"scale", scaled(constant, [](double x) { return 1 / x; })}, {"offset", 0}};
  if (constant_is_first) return {{"scale", -1}, {"offset", constant}};
  return {{"scale", 1}, {"offset", scaled(constant, [](double x) { return -x; })}};
}

char symbol_of(const Config& entry) {
  const auto& symbols = oribi::detail::lasting([] {
    return std::map<std::string, char>{
        {"Add", '+'},           {"Subtract", '-'},      {"Multiply", '*'},          {"Divide", '/'},
        {"TrueDivide", '/'},    {"Negative", '~'},      {"__operators__.add", '+'}, {"math.add", '+'},
        {"math.subtract", '-'}, {"math.multiply", '*'}, {"math.divide", '/'},       {"math.truediv", '/'},
        {"math.negative", '~'}};
  });
  const std::string function = entry["config"].get("function", entry["class_name"]).as_string();
  if (!symbols.contains(function)) fail("oribi does not implement the operation ", function);
  return symbols.at(function);
}

}  // namespace

std::vector<WrittenCall> read_inbound_nodes(const Config& nodes) {
  std::vector<WrittenCall> calls;
  for (const Config& node : nodes.items()) {
    WrittenCall& call = calls.emplace_back();
    if (node.is_object() && node.has("args")) {
      for (const Config& value : node["args"].items()) call.positional.push_back(argument_of(value));
      read_keywords(node.get("kwargs", Config::object()), call);
    } else {
      call.positional.emplace_back();
      read_listed_inputs(node, call);
    }
  }
  return calls;
}

std::vector<TensorSource> read_model_ends(const Config& ends, std::vector<std::string>& keys) {
  std::vector<TensorSource> tensors = argument_of(ends).tensors;
  if (ends.is_object() && ends.members().size() == tensors.size()) {
    for (const auto& [key, value] : by_key(ends)) keys.push_back(key);
  }
  return tensors;
}

PlannedCall layer_call(const WrittenCall& written, const std::string& keras_class, KerasVersion version) {
  PlannedCall call;
  const auto take = [&](const Argument& argument) {
    if (argument.tensors.empty()) fail("it is called with a constant, ", option_text("argument", argument.constant));
    call.inputs.insert(call.inputs.end(), argument.tensors.begin(), argument.tensors.end());
  };
  for (const Argument& argument : written.positional) take(argument);
  for (const auto& [key, argument] : written.keywords) {
    if (key == "training") {
      const bool training = argument.constant.as_bool();
      if (!is_noted_default(training, keras_class, version)) call.training = training;
    } else if (key == "inputs") {
      take(argument);
    } else if (key == "mask") {
      if (!argument.tensors.empty()) fail("it is given a mask, and oribi does not implement masking");
    } else {
      fail("it is called with the argument '", key, "'");
    }
  }
  return call;
}

bool is_operation(const Config& entry) {
  if (is_among(entry["class_name"].as_string(), {"TFOpLambda", "SlicingOpLambda"})) return true;
  if (entry.has("module"))
    return entry["module"].as_string().find(".ops") != std::string::npos && is_keras_class(entry);
  // In an .h5 file an op of Keras 3 differs from the layer of the same name only by having no `trainable` or `dtype`.
  const Config nodes = entry.get("inbound_nodes", Config::array());
  return !entry["config"].has("trainable") && !entry["config"].has("dtype") && !nodes.items().empty() &&
         nodes.items()[0].is_object() && is_keras_class(entry);
}

void make_arithmetic(const Config& entry, const std::vector<WrittenCall>& calls, Blueprint& layer) {
  const char symbol = symbol_of(entry);
  if (calls.size() != 1) fail("an operation must be applied once, not ", calls.size(), " times");
  std::vector<Argument> operands = calls[0].positional;
  for (const auto& [key, argument] : calls[0].keywords) {
    if (is_among(key, {"x", "x1", "x2", "y"})) {
      operands.push_back(argument);
    } else if (key != "name") {
      fail("it is called with the argument '", key, "'");
    }
  }
  if (operands.size() != (symbol == '~' ? 1 : 2)) fail("it has ", operands.size(), " operands");
  PlannedCall& call = layer.calls.emplace_back();
  for (const Argument& operand : operands) {
    if (operand.tensors.size() > 1) fail("an operand is a list of tensors");
    call.inputs.insert(call.inputs.end(), operand.tensors.begin(), operand.tensors.end());
  }
  if (call.inputs.size() == 2) {
    const auto& merges = oribi::detail::lasting(
        [] { return std::map<char, std::string>{{'+', "Add"}, {'-', "Subtract"}, {'*', "Multiply"}}; });
    if (symbol == '/') fail("oribi does not implement division by a tensor");
    layer.steps = {oribi::detail::make_layer(merges.at(symbol), Config::object(), layer.name)};
    return;
  }
  const bool constant_is_first = operands.front().tensors.empty();
  const Config& constant = (constant_is_first ? operands.front() : operands.back()).constant;
  const Config config =
      symbol == '~' ? rescaling_for('*', -1, false) : rescaling_for(symbol, constant, constant_is_first);
  layer.steps = {oribi::detail::make_layer("Rescaling", config, layer.name)};
}

}  // namespace oribi::keras::detail
