// The native model file. docs/file-format.md describes it.
#include <algorithm>
#include <cstring>

#include "data/preprocessing.hpp"
#include "io/layer_registry.hpp"
#include "oribi/autograd.hpp"
#include "oribi/detail/checks.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/safetensors.hpp"
#include "oribi/settings.hpp"
#include "training/model_state.hpp"
#include "training/optimizer_state.hpp"

namespace oribi {
namespace {

using detail::fail;
using detail::text;

constexpr const char* format_version = "1";
constexpr const char* version_key = "oribi.format_version";
constexpr const char* model_key = "oribi.model";
constexpr const char* checksum_key = "oribi.checksum";

std::uint64_t hash_bytes(std::uint64_t hash, const void* data, std::size_t length) {
  for (std::size_t at = 0; at < length; at += sizeof(hash)) {
    std::uint64_t word = 0;
    std::memcpy(&word, static_cast<const char*>(data) + at, std::min(sizeof(word), length - at));
    hash = backend::mix64(hash ^ word) + 1;
  }
  return backend::mix64(hash ^ length);
}

/// Of the description and the values, not their layout, so that it survives another program's rewriting the file.
std::string checksum_of(const std::string& description, const std::map<std::string, Tensor>& tensors) {
  std::uint64_t hash = hash_bytes(0, description.data(), description.size());
  for (const auto& [name, tensor] : tensors) hash = hash_bytes(hash, tensor.raw_data(), tensor.byte_size());
  return std::to_string(hash);
}

/// Collects CPU copies of tensors under names that are unique and plain ASCII, so that they read back as written.
class TensorWriter {
 public:
  std::string add(std::string wanted, const Tensor& tensor) {
    std::ranges::replace_if(wanted, [](unsigned char c) { return c < ' ' || c > '~'; }, '_');
    std::string name = wanted;
    for (int number = 1; tensors.contains(name); ++number) name = text(wanted, '.', number);
    tensors[name] = stop_gradient(tensor).to(Device());
    return name;
  }

  std::map<std::string, Tensor> tensors;
};

Config describe_variables(const Model& model, TensorWriter& writer) {
  const std::optional<CompileOptions>& compiled = model.model_state().compiled;
  std::vector<Config> variables;
  for (const auto& [path, variable, is_trained] : detail::find_variables(model.state())) {
    const std::string name = writer.add(path, variable->tensor);
    std::vector<Config> slots;
    if (const auto* found = compiled ? compiled->optimizer.state().find_slots(variable->tensor) : nullptr) {
      for (const Tensor& slot : found->values)
        slots.emplace_back(writer.add(text("optimizer/", name, '/', slots.size()), slot));
    }
    variables.push_back({{"tensor", name}, {"slots", Config::array(std::move(slots))}});
  }
  return Config::array(std::move(variables));
}

Config describe_compile(const CompileOptions& compiled, TensorWriter& writer) {
  std::vector<Config> metrics;
  metrics.reserve(compiled.metrics.size());
  for (const Metric& metric : compiled.metrics)
    metrics.push_back({{"name", metric.name()}, {"custom", !metric.is_builtin()}});
  const Tensor iterations({}, std::vector<std::int64_t>{compiled.optimizer.iterations()});
  return {{"optimizer", compiled.optimizer.config()},
          {"iterations", writer.add("optimizer/iterations", iterations)},
          {"loss", compiled.loss.config()},
          {"metrics", Config::array(std::move(metrics))},
          {"run_eagerly", compiled.run_eagerly}};
}

Config describe_callbacks(const detail::ModelState& state, TensorWriter& writer) {
  const std::vector<detail::CallbackState> states =
      state.running_callbacks != nullptr ? detail::callback_states(*state.running_callbacks) : state.position.callbacks;
  std::vector<Config> described;
  for (const auto& [config, tensors] : states) {
    std::vector<Config> names;
    names.reserve(tensors.size());
    for (const Tensor& tensor : tensors) {
      names.emplace_back(writer.add(text("callbacks/", described.size(), '/', names.size()), tensor));
    }
    described.push_back({{"state", config}, {"tensors", Config::array(std::move(names))}});
  }
  return Config::array(std::move(described));
}

Config describe_position(const detail::ModelState& state, TensorWriter& writer) {
  const detail::TrainingPosition& position = state.position;
  const bool in_mid_epoch = position.samples_done > 0 && position.totals.defined();
  return {{"data_seed", position.data_seed},
          {"passes", position.passes},
          {"epoch", position.epoch},
          {"samples_done", position.samples_done},
          {"samples", position.samples},
          {"totals", in_mid_epoch ? writer.add("training/totals", position.totals) : Config()},
          {"callbacks", describe_callbacks(state, writer)}};
}

Config describe_preprocessing(const std::vector<Transform>& transforms, TensorWriter& writer) {
  std::vector<Config> steps;
  for (const Transform& transform : transforms) {
    Config statistics = Config::object();
    for (const auto& [key, tensor] : transform.rule().statistics()) {
      statistics = statistics.with(key, writer.add(text("preprocessing/", steps.size(), '/', key), tensor));
    }
    steps.push_back(
        {{"name", transform.rule().name()}, {"config", transform.rule().config()}, {"statistics", statistics}});
  }
  return Config::array(std::move(steps));
}

/// A count that training can go on from without overflow.
std::int64_t stored_count(const char* what, std::int64_t value) {
  constexpr std::int64_t most = std::int64_t{1} << 62;
  if (value > most) fail(what, " is ", value, ", beyond the limit of ", most);
  return detail::checked_count(what, value, 0);
}

class ModelReader {
 public:
  explicit ModelReader(TensorFile file) : file_(std::move(file)) {
    if (!file_.metadata.contains(version_key))
      fail("it holds tensors but no oribi model; load_safetensors reads those");
    if (const std::string& found = file_.metadata[version_key]; found != format_version) {
      fail("its format version is ", found, ", and oribi ", version(), " reads version ", format_version);
    }
    if (file_.metadata[checksum_key] != checksum_of(file_.metadata[model_key], file_.tensors)) {
      fail("it is damaged: its checksum does not match its contents");
    }
    description_ = Config::parse(file_.metadata[model_key]);
  }

  Model read() const {
    Model model = read_layers();
    detail::ModelState& state = model.model_state();
    if (description_.has("compile")) read_compile(model, description_["compile"]);
    read_variables(model);
    read_position(state.position, description_["position"]);
    for (const Config& name : description_["class_names"].items()) state.class_names.push_back(name.as_string());
    for (const Config& step : description_["preprocessing"].items()) {
      std::map<std::string, Tensor> statistics;
      for (const auto& [key, name] : step["statistics"].members()) statistics[key] = tensor(name);
      state.preprocessing.push_back(detail::make_transform(step["name"].as_string(), step["config"], statistics));
    }
    return model;
  }

 private:
  const Tensor& tensor(const Config& name) const {
    const auto found = file_.tensors.find(name.as_string());
    if (found == file_.tensors.end()) fail("the tensor '", name.as_string(), "' is missing");
    return found->second;
  }

  void fill(const Tensor& target, const Config& name) const {
    const Tensor& stored = tensor(name);
    if (stored.shape() != target.shape() || is_floating(stored.dtype()) != is_floating(target.dtype())) {
      fail("the tensor '", name.as_string(), "' is ", stored.dtype(), stored.shape(), ", but the model needs ",
           target.dtype(), target.shape());
    }
    if (size_of(stored.dtype()) > size_of(target.dtype()) && !std::exchange(told_of_rounding_, true)) {
      detail::notice("this model's float64 weights are rounded to float32; set floatx to float64 to keep them");
    }
    target.assign(stored);
  }

  Model read_layers() const {
    std::int64_t values = 0;
    for (const auto& [name, stored] : file_.tensors) values += stored.size();
    const detail::WeightsFromFile no_initializers(values);
    const AnyLayer top = detail::rebuild_layer(description_["model"]);
    const auto* model = dynamic_cast<const Model*>(&*top);
    if (model == nullptr) fail("it describes a single ", top->type(), " and not a model");
    return *model;
  }

  void read_compile(Model& model, const Config& config) const {
    CompileOptions options{.optimizer = Optimizer::from_config(config["optimizer"]),
                           .run_eagerly = config["run_eagerly"].as_bool()};
    options.optimizer.state().place_on(model.device());
    fill(options.optimizer.state().iterations, config["iterations"]);
    for (const Config& metric : config["metrics"].items()) {
      if (metric["custom"].as_bool()) {
        detail::notice(text("the user's own metric '", metric["name"].as_string(),
                            "' is not in the file; compile again to use it"));
      } else {
        options.metrics.emplace_back(metric["name"].as_string());
      }
    }
    if (config.has("loss") && !config["loss"].has("custom")) {
      options.loss = Loss::from_config(config["loss"]);
    } else {
      model.model_state().why_not_compiled =
          ", since its file could not hold the user's own loss; pass model.optimizer() to keep that state";
    }
    model.model_state().compiled = std::move(options);
  }

  void read_variables(const Model& model) const {
    const std::vector<detail::FoundVariable> variables = detail::find_variables(model.state());
    const std::vector<Config>& stored = description_["variables"].items();
    if (stored.size() != variables.size())
      fail("it has ", stored.size(), " variables, but its layers have ", variables.size());
    for (std::size_t i = 0; i < stored.size(); ++i) {
      const Tensor& target = variables[i].variable->tensor;
      fill(target, stored[i]["tensor"]);
      const std::vector<Config>& names = stored[i]["slots"].items();
      if (names.empty()) continue;
      const std::vector<Tensor> slots = model.optimizer().state().slots_of(target);
      if (names.size() != slots.size())
        fail("it has ", names.size(), " optimizer slots for a weight that needs ", slots.size());
      for (std::size_t slot = 0; slot < slots.size(); ++slot) fill(slots[slot], names[slot]);
    }
  }

  void read_position(detail::TrainingPosition& position, const Config& config) const {
    const auto count = [&](const char* key) { return stored_count(key, config[key].as_integer()); };
    if (config.has("data_seed")) position.data_seed = config["data_seed"].as_integer();
    position.passes = count("passes");
    position.epoch = count("epoch");
    position.samples = count("samples");
    position.samples_done = std::min(count("samples_done"), position.samples);
    if (config.has("totals")) position.totals = tensor(config["totals"]);
    for (const Config& callback : config["callbacks"].items()) {
      position.callbacks.push_back({callback["state"], {}});
      for (const Config& name : callback["tensors"].items()) position.callbacks.back().tensors.push_back(tensor(name));
    }
  }

  TensorFile file_;
  Config description_;
  mutable bool told_of_rounding_ = false;
};

void check_model_file_name(const std::string& path) {
  if (path.ends_with(".keras") || path.ends_with(".h5") || path.ends_with(".hdf5")) {
    fail("cannot save ", path, ": oribi writes .safetensors, and that name would pass for a Keras file");
  }
}

}  // namespace

void detail::check_can_save_model(const std::string& path) {
  check_model_file_name(path);
  check_can_write(path_of(path));
}

void Model::save(const std::string& path) const {
  check_model_file_name(path);
  if (!model_->input && !detail::find_variables(state()).empty()) {
    fail("cannot save ", path, ": ", name(), " has weights but no input shape to rebuild them for; start it with ",
         "Input({...}), or give it data first");
  }
  TensorWriter writer;
  const std::string description =
      Config{{"model", detail::describe_layer(*this)},
             {"variables", describe_variables(*this, writer)},
             {"compile", model_->compiled ? describe_compile(*model_->compiled, writer) : Config()},
             {"position", describe_position(*model_, writer)},
             {"class_names", Config::array({class_names().begin(), class_names().end()})},
             {"preprocessing", describe_preprocessing(preprocessing(), writer)}}
          .to_json();
  Config::parse(description);  // Never write what the reader's limits would refuse.
  const std::string checksum = checksum_of(description, writer.tensors);
  save_safetensors(path, {std::move(writer.tensors),
                          {{version_key, format_version}, {model_key, description}, {checksum_key, checksum}}});
}

Model load_model(const std::string& path) {
  TensorFile file = load_safetensors(path);
  try {
    return ModelReader(std::move(file)).read();
  } catch (const Error&) {
    detail::rethrow_with_context("cannot load " + path);
  }
}

}  // namespace oribi
