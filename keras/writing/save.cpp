#include "writing/save.hpp"

#include <map>

#include "containers/zip.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/detail/model_access.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/settings.hpp"
#include "vocabulary.hpp"
#include "weights/layouts.hpp"
#include "writing/compile_config.hpp"
#include "writing/model_config.hpp"

namespace oribi::keras::detail {
namespace {

/// Whose files these follow.
constexpr const char* followed_version = "3.16.0";

/// Early versions of Keras 3 need the group for the model's own weights, though it has none.
std::string weights_file(const std::map<std::string, Tensor>& arrays) { return hdf5_bytes(arrays, {"vars"}); }

ZipEntries keras_entries(const Model& model) {
  if (oribi::detail::graph_of(model).nodes.empty()) {
    fail(model.name(), " has no input shape; start it with Input({...}), or give it data first");
  }
  Config config = keras_config_of(model);
  const WeightTree weights = weight_tree_of(model);
  std::map<std::string, Tensor> arrays = lay_out_weights(weights);
  if (oribi::detail::compile_settings(model)) {
    config = config.with("compile_config", compile_config_of(model));
    int number = 0;
    for (const Tensor& variable : optimizer_variables_of(model, weights))
      arrays[text("optimizer/vars/", number++)] = variable;
  }
  const std::vector<std::string>& classes = model.class_names();
  const Config metadata{{"keras_version", followed_version},
                        {"oribi_version", version()},
                        {"class_names", Config::array({classes.begin(), classes.end()})}};
  ZipEntries entries{{"config.json", config.to_json()}, {"metadata.json", metadata.to_json()}};
  entries["model.weights.h5"] = weights_file(arrays);
  return entries;
}

}  // namespace

void save_keras_model(const Model& model, const std::string& path) {
  std::string bytes;
  try {
    bytes = zip_bytes(keras_entries(model));
  } catch (const Error&) {
    oribi::detail::rethrow_with_context("cannot save " + path);
  }
  oribi::detail::write_file(oribi::detail::path_of(path), bytes);
}

void save_keras_weights(const Model& model, const std::string& path) {
  std::string bytes;
  try {
    bytes = weights_file(lay_out_weights(weight_tree_of(model)));
  } catch (const Error&) {
    oribi::detail::rethrow_with_context("cannot save " + path);
  }
  oribi::detail::write_file(oribi::detail::path_of(path), bytes);
  if (!model.preprocessing().empty()) notice(path + " holds only the weights, and not the model's preprocessing");
}

}  // namespace oribi::keras::detail
