// A layer's own config() says which options oribi has. Any other option must change nothing, or is reported.
#include "reading/layer_options.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "oribi/detail/kept_settings.hpp"
#include "oribi/detail/lasting.hpp"
#include "oribi/detail/model_access.hpp"
#include "oribi/nn.hpp"
#include "vocabulary.hpp"

namespace oribi::keras::detail {
namespace {

using oribi::detail::is_layer_registered;
using oribi::detail::make_layer;

std::string dtype_name(const Config& dtype) {
  if (dtype.is_null()) return "float32";
  if (dtype.is_string()) return dtype.as_string();
  const Config& settings = dtype["config"];
  return settings.has("mode") ? settings["mode"].as_string() : settings.get("name", dtype["class_name"]).as_string();
}

/// Options that are dealt with elsewhere, or that matter only together with another one.
bool is_settled(const std::string& type, const std::string& key) {
  if (is_among(key, {"name", "trainable", "dtype", "batch_input_shape", "batch_shape", "input_shape", "input_length",
                     "activity_regularizer", "renorm_momentum", "synchronized", "fused", "lora_alpha", "implementation",
                     "use_cudnn", "query_shape", "key_shape", "value_shape", "softmax_robust_masking",
                     "has_input_vocabulary"})) {
    return true;
  }
  // Keras 2 writes these for layers that have no such kernel.
  const bool is_depthwise = type.starts_with("Depthwise") || type.starts_with("Separable");
  return is_depthwise && is_among(key, {"kernel_initializer", "kernel_regularizer", "kernel_constraint"});
}

bool is_for_training(const std::string& type, const std::string& key) {
  return key.ends_with("_constraint") || key.ends_with("_regularizer") || key == "noise_shape" ||
         (type.starts_with("Random") && key != "data_format");
}

/// Keras 2 writes a function of the user's as its bare name, and its own regularizers always as objects.
std::optional<Regularizer> known_regularizer(const Config& value, KerasVersion version) try {
  if (!is_keras_class(value) || (value.is_string() && version.major == 2)) return std::nullopt;
  if (value.is_object()) check_only_options(value.get("config", Config::object()), {"l1", "l2"});
  return Regularizer::from_config(value);
} catch (const Error&) {
  return std::nullopt;
}

/// A bare name is that of a user's function.
bool is_known_constraint(const Config& value) try {
  Constraint::from_config(value);
  return is_instance(value) && is_keras_class(value);
} catch (const Error&) {
  return false;
}

bool is_known_initializer(const Config& value) try {
  Initializer::from_config(value);
  return is_keras_class(value);
} catch (const Error&) {
  return false;
}

bool is_known_activation(const std::string& name) try {
  oribi::detail::check_activation(name);
  return true;
} catch (const Error&) {
  return false;
}

/// `keras.ops.gelu`, unlike the activation, is the approximate one.
bool is_keras_activation(const Config& function) {
  return is_keras_class(function) &&
         !(function["config"] == "gelu" && function.get("module", "").as_string().starts_with("keras.ops"));
}

void keep_for_training(Layer& layer, const std::string& key, Config value, Findings& findings) {
  if (is_instance(value) && is_keras_class(value)) {
    value = {{"class_name", value["class_name"]}, {"config", value.get("config", Config::object())}};
  }
  oribi::detail::keep_training_option(layer, key, value);
  findings.training_only.push_back(text(option_text(key, value), " of ", layer.name()));
}

class OptionReader {
 public:
  OptionReader(KerasVersion version, Blueprint& layer, Findings& findings)
      : version_(version), layer_(layer), findings_(findings) {}

  void read(const std::string& type, const Config& written) {
    check_dtype(written.get("dtype", {}));
    Config config =
        translated(written, is_among(type, {"SimpleRNN", "LSTM", "GRU", "ConvLSTM2D"}) || type.ends_with("Cell"));
    if (type.starts_with("GRU") && !config.has("reset_after"))
      config = config.with("reset_after", false);  // Before Keras 2.1.5.
    const AnyLayer made = make_layer(type, config, layer_.name);
    const Config known = made->config();
    for (const auto& [key, value] : config.members()) {
      if (is_neutral(key, value) || is_settled(type, key)) continue;
      if (std::ranges::count(known.members(), key, &Config::Member::first) > 0) continue;
      if (is_for_training(type, key)) {
        for_training_.emplace_back(key, value);
      } else {
        lacking_.push_back(option_text(key, value));
      }
    }
    if (!lacking_.empty()) fail("oribi does not implement ", join(lacking_));
    for (const auto& [key, value] : for_training_) keep_for_training(*made, key, value, findings_);
    layer_.steps.insert(layer_.steps.begin(), made);
  }

 private:
  void check_dtype(const Config& dtype) {
    const std::string name = dtype_name(dtype);
    if (name == "int32" && layer_.keras_class == "Embedding") return;  // Early Keras 2 gives the input's type here.
    const bool encodes =
        has_vocabulary(layer_.keras_class) || is_among(layer_.keras_class, {"Discretization", "Hashing"});
    if (encodes && is_among(name, {"string", "int32", "int64"})) return;  // These give that, or the output's.
    if (is_among(name, {"float16", "bfloat16", "mixed_float16", "mixed_bfloat16"})) {
      findings_.has_half_precision = true;
    } else if (!is_among(name, {"float32", "float64", "_infer"})) {
      lacking_.push_back(option_text("dtype", name));
    }
  }

  /// With Keras 3's keys, and without what would stop the layer from being made but not from predicting.
  Config translated(const Config& written, bool is_cell) {
    std::vector<Config::Member> members;
    for (auto [key, value] : written.members()) {
      if (key == "alpha" && layer_.keras_class == "LeakyReLU") key = "negative_slope";
      if (key == "max_value" && value == "inf") value = Config();
      if (key == "activation" || (is_cell && key == "recurrent_activation")) value = activation(value, is_cell);
      if (key == "vocabulary_size" && value.is_number()) {
        layer_.vocabulary_size = value.as_integer();
      } else if (value.is_null() || is_usable(key, value)) {
        members.emplace_back(key, value);
      }
    }
    return Config::object(std::move(members));
  }

  bool is_usable(const std::string& key, const Config& value) {
    if (key.ends_with("_initializer") && !is_known_initializer(value)) {
      findings_.initializers.push_back(text(option_text(key, value), " of ", layer_.name));
      return false;
    }
    if (key.ends_with("_constraint") ? is_known_constraint(value)
                                     : !key.ends_with("_regularizer") || known_regularizer(value, version_)) {
      return true;
    }
    if (!is_settled(layer_.keras_class, key)) for_training_.emplace_back(key, value);
    return false;
  }

  /// What no name stands for follows as layers of its own, which inside a recurrent cell it cannot.
  Config activation(const Config& value, bool is_cell) {
    if (value.is_null()) return "linear";
    const bool is_function = value.is_object() && value["class_name"] == "function";
    Config name = is_function ? value["config"] : value;
    const std::string follower = layer_.name + "_activation";
    const bool is_keras_own = is_function ? is_keras_activation(value) : is_keras_class(value);
    if (is_keras_own && name == "hard_sigmoid" && version_.major == 2) {
      if (is_cell) return "keras2_hard_sigmoid";
      // Its slope was 1/5, and is now 1/6.
      layer_.steps = {make_layer("Rescaling", {{"scale", 1.2}, {"offset", 0}}, layer_.name + "_slope"),
                      make_layer("Activation", {{"activation", name}}, follower)};
      return "linear";
    }
    if (is_keras_own && name.is_string() && is_known_activation(name.as_string())) return name;
    const Config entry = name.is_string() ? Config{{"class_name", name}, {"config", Config::object()}} : name;
    Blueprint inner{.keras_class = entry["class_name"].as_string(), .name = follower};
    if (!is_cell && is_keras_own &&
        is_among(inner.keras_class, {"Activation", "ELU", "LeakyReLU", "ReLU", "Softmax"})) {
      make_steps(entry, version_, inner, findings_);
    } else if (is_cell || !make_users_layer(entry, inner)) {
      lacking_.push_back(option_text("activation", name) + (is_keras_own ? "" : ", which is not Keras's own"));
      return "linear";
    }
    read_activity_regularizer(entry["config"], version_, inner, findings_);
    layer_.steps = inner.steps;
    return "linear";
  }

  KerasVersion version_;
  Blueprint& layer_;
  Findings& findings_;
  std::vector<std::string> lacking_;
  std::vector<Config::Member> for_training_;
};

/// Keras's ConvNeXt has two classes of its own, which are special cases of ordinary layers.
std::optional<Config> as_ordinary_layer(const Config& entry) {
  if (!entry.has("module") || !entry["module"].as_string().ends_with("applications.convnext")) return std::nullopt;
  const Config& config = entry["config"];
  const Config common{{"dtype", config.get("dtype", {})}};
  if (entry["class_name"] == "StochasticDepth") {
    return Config{
        {"class_name", "Dropout"},
        {"config",
         common.with("rate", config["drop_path_rate"]).with("noise_shape", Config::array({Config(), 1, 1, 1}))}};
  }
  if (entry["class_name"] != "LayerScale") return std::nullopt;
  return Config{
      {"class_name", "EinsumDense"},
      {"config", common.with("equation", "...c,c->...c")
                     .with("output_shape", Config::array({config["projection_dim"]}))
                     .with("kernel_initializer", initializers::Constant(config["init_values"].as_number()).config())}};
}

}  // namespace

bool is_keras_class(const Config& entry) {
  if (!entry.is_object()) return true;
  if (entry.has("registered_name") && entry["registered_name"].as_string().find('>') != std::string::npos) return false;
  if (!entry.has("module")) {
    // Keras 3 gives what the main program defines the module null. An .h5 file has no such key.
    return !entry.has("registered_name") && std::ranges::count(entry.members(), "module", &Config::Member::first) == 0;
  }
  const std::string& module = entry["module"].as_string();
  return module.starts_with("tensorflow.") ||
         is_among(module.substr(0, module.find('.')), {"keras", "tf_keras", "keras_core"});
}

bool make_users_layer(const Config& entry, Blueprint& layer) {
  const std::string& spelled = layer.keras_class;
  const std::string registered = entry.get("registered_name", spelled).as_string();
  for (const std::string& key : {layer.name, registered, spelled, spelled.substr(spelled.find('>') + 1)}) {
    if (!is_layer_registered(key)) continue;
    const AnyLayer made = make_layer(key, entry["config"], layer.name);
    if (is_builtin(*made) && made->type() == key) continue;  // Nobody registered that: it only has the same name.
    layer.steps = {made};
    return true;
  }
  return false;
}

void make_steps(const Config& entry, KerasVersion version, Blueprint& layer, Findings& findings) {
  constexpr std::size_t most_options = 200;
  const Config& config = entry["config"];
  if (config.members().size() > most_options) fail("it has more than ", most_options, " options, which is the limit");
  const std::string& type = entry["class_name"].as_string();
  if (type == "Lambda") fail("it holds Python code, which oribi never runs");
  if (!is_keras_class(entry)) fail("the class is not one of Keras's own");
  if (const std::optional<Config> ordinary = as_ordinary_layer(entry))
    return make_steps(*ordinary, version, layer, findings);
  if (!is_layer_registered(type) || type == "Operation") fail("oribi has no layer of this class");
  std::optional<AnyLayer> as_written;
  try {
    as_written = make_layer(type, config, layer.name);
  } catch (const Error&) {
    as_written.reset();  // The translated config gets its turn, and gives the error if there still is one.
  }
  if (as_written && !(is_builtin(**as_written) && (*as_written)->type() == type)) {
    layer.steps = {*as_written};  // The user's class answers for all of its options.
  } else {
    OptionReader(version, layer, findings).read(type, config);
  }
}

void read_activity_regularizer(const Config& config, KerasVersion version, Blueprint& layer, Findings& findings) {
  constexpr const char* key = "activity_regularizer";
  if (!config.has(key)) return;
  // It is for the output, which an activation that follows as a layer gives.
  if (const Layer& last = *layer.steps.back();
      layer.steps.size() > 1 &&
      (!last.activity_regularizer().is_none() || oribi::detail::kept_training_options(last).has(key))) {
    layer.steps.push_back(make_layer("Identity", Config::object(), layer.name + "_output"));
  }
  if (const std::optional<Regularizer> known = known_regularizer(config[key], version)) {
    layer.steps.back()->set_activity_regularizer(*known);
  } else {
    keep_for_training(*layer.steps.back(), key, config[key], findings);
  }
}

Shape sample_shape(const Config& batch_shape) {
  const Shape shape = batch_shape.as_shape();
  if (shape.rank() == 0) fail("an input has no batch axis");
  return shape.erase(0);
}

std::optional<Shape> declared_input_shape(const Config& config) {
  const Config shape = config.get("batch_shape", config.get("batch_input_shape", {}));
  return shape.is_null() ? std::nullopt : std::optional(sample_shape(shape));
}

void read_input_layer(const Config& config, Blueprint& layer) {
  const auto& exact_types = oribi::detail::lasting([] {
    return std::map<std::string, DType>{{"uint8", DType::uint8},  {"int8", DType::int32},   {"int16", DType::int32},
                                        {"uint16", DType::int32}, {"int32", DType::int32},  {"uint32", DType::int64},
                                        {"int64", DType::int64},  {"string", DType::string}};
  });
  for (const auto& [key, value] : config.members()) {
    if (!is_neutral(key, value) && !is_settled("", key)) fail("oribi does not implement ", option_text(key, value));
  }
  layer.input_shape = declared_input_shape(config);
  if (!layer.input_shape) fail("it has no shape");
  const std::string dtype = dtype_name(config.get("dtype", {}));
  if (exact_types.contains(dtype)) {
    layer.input_dtype = exact_types.at(dtype);
  } else if (dtype.find("float") == std::string::npos) {
    fail("oribi does not implement ", option_text("dtype", dtype));
  }
}

}  // namespace oribi::keras::detail
