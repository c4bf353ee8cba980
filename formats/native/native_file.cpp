#include "native_file.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "oribi/autograd.hpp"
#include "oribi/backend/random_bits.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/settings.hpp"

namespace oribi::detail {
namespace {

constexpr const char* format_version = "3";
constexpr const char* version_key = "oribi.format_version";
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
  for (const auto& [name, tensor] : tensors)
    hash = hash_bytes(hash, detail::tensor_bytes(tensor).data(), tensor.byte_size());
  return std::to_string(hash);
}

/// Version 2 has class names and the first input's preprocessing for a model, and only a list of names for weights.
Config migrated_from_2(const Config& old, bool holds_model) {
  if (!holds_model) {
    std::vector<Config> variables;
    for (const Config& name : old.items()) variables.push_back({{"tensor", name}});
    return {{"variables", Config::array(std::move(variables))}, {"layers", Config::array()}};
  }
  if (old["class_names"].items().empty() && old["preprocessing"].items().empty()) return old;
  const Config input{{"columns", Config::array()}, {"preprocessing", old["preprocessing"]}};
  return old.with(
      "signature",
      {{"inputs", Config::array({input})}, {"target_columns", Config::array()}, {"class_names", old["class_names"]}});
}

}  // namespace

std::string NativeWriter::add(std::string wanted, const Tensor& tensor) {
  std::ranges::replace_if(wanted, [](unsigned char c) { return c < ' ' || c > '~'; }, '_');
  std::string name = wanted;
  for (int number = 1; tensors_.contains(name); ++number) name = text(wanted, '.', number);
  tensors_[name] = stop_gradient(tensor).to(Device());
  return name;
}

void NativeWriter::save(const std::string& path, const char* key, const Config& description) {
  const std::string json = description.to_json();
  Config::parse(json);  // Never write what the reader's limits would refuse.
  const std::string checksum = checksum_of(json, tensors_);
  save_safetensors(path, {std::move(tensors_), {{version_key, format_version}, {key, json}, {checksum_key, checksum}}});
}

NativeFile::NativeFile(std::string_view bytes) {
  try {
    file_ = parse_safetensors(bytes);
  } catch (const Error&) {
    rethrow_with_context("it is not a valid safetensors file");
  }
  if (!file_.metadata.contains(version_key)) fail("it holds tensors but no oribi model; load_safetensors reads those");
  const std::string& found = file_.metadata[version_key];
  if (found != "2" && found != format_version) {
    fail("its format version is ", found, ", and oribi ", version(), " reads versions 2 to ", format_version);
  }
  const std::string& json = file_.metadata[holds_model() ? model_key : weights_key];
  if (file_.metadata[checksum_key] != checksum_of(json, file_.tensors)) {
    fail("it is damaged: its checksum does not match its contents");
  }
  description_ = Config::parse(json);
  if (found == "2") description_ = migrated_from_2(description_, holds_model());
}

std::int64_t NativeFile::value_count() const {
  std::int64_t values = 0;
  for (const auto& [name, stored] : file_.tensors) values += stored.size();
  return values;
}

const Tensor& NativeFile::tensor(const Config& name) const {
  const auto found = file_.tensors.find(name.as_string());
  if (found == file_.tensors.end()) fail("the tensor '", name.as_string(), "' is missing");
  return found->second;
}

void NativeFile::check_fits(const Tensor& target, const Config& name) const {
  const Tensor& stored = tensor(name);
  if (stored.shape() != target.shape() || is_floating(stored.dtype()) != is_floating(target.dtype())) {
    fail("the tensor '", name.as_string(), "' is ", stored.dtype(), stored.shape(), ", but the model needs ",
         target.dtype(), target.shape());
  }
}

void NativeFile::fill(const Tensor& target, const Config& name) {
  check_fits(target, name);
  const Tensor& stored = tensor(name);
  if (size_of(stored.dtype()) > size_of(target.dtype()) && !std::exchange(told_of_rounding_, true)) {
    notice("this model's float64 weights are rounded to float32; set floatx to float64 to keep them");
  }
  target.assign(stored);
}

}  // namespace oribi::detail
