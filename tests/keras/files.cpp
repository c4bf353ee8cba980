#include "keras/files.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <hdf5.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <span>

#include "containers/hdf5.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/safetensors.hpp"
#include "reading/json.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

using Group = std::pair<const char*, std::vector<Tensor> Recording::*>;
const std::vector<Group> recorded_groups{
    {"x", &Recording::x}, {"y", &Recording::y}, {"predicted", &Recording::predicted}, {"trained", &Recording::trained}};

}  // namespace

const Files& files_of(const std::string& version) {
  static std::map<std::string, Files> unpacked;
  Files& files = unpacked[version];
  if (files.empty()) files = unzipped(detail::read_file(fixture("keras_files/keras_" + version + ".tar.xz")));
  return files;
}

Recording recording_of(const std::string& version, const std::string& model) {
  const TemporaryFolder folder;
  detail::write_file(folder / "arrays", file_of(version, model + ".safetensors"));
  const std::map<std::string, Tensor> arrays = load_safetensors(folder / "arrays").tensors;
  Recording recording;
  for (const auto& [key, group] : recorded_groups) {
    for (int i = 0; arrays.contains(key + std::to_string(i)); ++i) {
      (recording.*group).push_back(arrays.at(key + std::to_string(i)));
    }
  }
  return recording;
}

void save_recording(const std::string& path, const Recording& recording) {
  TensorFile file;
  for (const auto& [key, group] : recorded_groups) {
    for (std::size_t i = 0; i < (recording.*group).size(); ++i)
      file.tensors[key + std::to_string(i)] = (recording.*group)[i];
  }
  save_safetensors(path, file);
}

History train(Model& model, const Recording& recording) {
  return model.fit(recording.x, recording.y, {.batch_size = 2, .epochs = 3, .verbose = 0, .shuffle = false});
}

double difference(const std::vector<Tensor>& actual, const std::vector<Tensor>& expected) {
  constexpr double unlike = std::numeric_limits<double>::infinity();
  if (expected.empty() || !std::ranges::equal(actual, expected, {}, &Tensor::shape, &Tensor::shape)) return unlike;
  double largest = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const std::vector<double> ours = actual[i].values();
    const std::vector<double> theirs = expected[i].values();
    for (std::size_t k = 0; k < ours.size(); ++k) {
      if (std::isnan(ours[k] - theirs[k])) return unlike;
      largest = std::max(largest, std::abs(ours[k] - theirs[k]));
    }
  }
  return largest;
}

void check_predicts(const Model& model, const std::string& version, const std::string& name) {
  const Recording recording = recording_of(version, name);
  CHECK(difference(model.predict_all(recording.x), recording.predicted) <= 1e-4);
}

Model load(const std::string& bytes) { return load_model(std::as_bytes(std::span(bytes))); }
void load_weights(Model& model, const std::string& bytes) { model.load_weights(std::as_bytes(std::span(bytes))); }

Files unzipped(const std::string& bytes) {
  const std::unique_ptr<archive, int (*)(archive*)> reader(archive_read_new(), archive_read_free);
  archive_read_support_filter_xz(reader.get());
  archive_read_support_format_tar(reader.get());
  archive_read_support_format_zip_seekable(reader.get());
  REQUIRE(archive_read_open_memory(reader.get(), bytes.data(), bytes.size()) == ARCHIVE_OK);
  Files files;
  for (archive_entry* entry = nullptr; archive_read_next_header(reader.get(), &entry) == ARCHIVE_OK;) {
    std::string& contents = files[archive_entry_pathname(entry)];
    contents.resize(archive_entry_size(entry));
    REQUIRE(archive_read_data(reader.get(), contents.data(), contents.size()) == std::ssize(contents));
  }
  return files;
}

Config saved_config(const std::string& path) {
  return keras::detail::parse_keras_json(unzipped(detail::read_file(path)).at("config.json"));
}

std::string zipped(const Files& files) {
  std::string bytes(std::size_t{1} << 20, '\0');
  std::size_t used = 0;
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  archive_write_set_format_zip(writer.get());
  archive_write_open_memory(writer.get(), bytes.data(), bytes.size(), &used);
  for (const auto& [name, contents] : files) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    archive_entry_set_size(entry.get(), std::ssize(contents));
    archive_write_header(writer.get(), entry.get());
    archive_write_data(writer.get(), contents.data(), contents.size());
  }
  REQUIRE(archive_write_close(writer.get()) == ARCHIVE_OK);
  return bytes.substr(0, used);
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  REQUIRE_MESSAGE(text.find(from) != std::string::npos, "there is no ", from);
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

std::string with_config(const std::string& bytes, const std::string& from, const std::string& to) {
  Files files = unzipped(bytes);
  files["config.json"] = replaced(files["config.json"], from, to);
  return zipped(files);
}

std::string with_hdf5(const std::string& bytes, const std::function<void(std::int64_t file)>& change) {
  const TemporaryFolder folder;
  const std::string path = folder / "changed.h5";
  detail::write_file(path, bytes);
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fclose_degree(access, H5F_CLOSE_STRONG);
  const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDWR, access);
  REQUIRE(file >= 0);
  change(file);
  H5Fclose(file);
  H5Pclose(access);
  return detail::read_file(path);
}

void set_attribute(std::int64_t file, const char* group, const char* name, const std::vector<std::string>& strings) {
  if (H5Aexists_by_name(file, group, name, H5P_DEFAULT) > 0) H5Adelete_by_name(file, group, name, H5P_DEFAULT);
  if (strings.empty()) return;
  const std::size_t width = std::ranges::max(strings, {}, &std::string::size).size();
  std::string padded;
  for (const std::string& string : strings) padded += string + std::string(width - string.size(), '\0');
  const hid_t type = H5Tcopy(H5T_C_S1);
  H5Tset_size(type, width);
  H5Tset_strpad(type, H5T_STR_NULLPAD);
  const hsize_t count = strings.size();
  const hid_t space = H5Screate_simple(1, &count, nullptr);
  const hid_t attribute = H5Acreate_by_name(file, group, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  REQUIRE(H5Awrite(attribute, type, padded.data()) >= 0);
  for (const hid_t id : {attribute, space, type}) H5Idec_ref(id);
}

std::string root_attribute(const std::string& bytes, const std::string& name) {
  return keras::detail::read_hdf5(bytes, keras::detail::UnpackBudget(bytes)).groups.at("").at(name).at(0);
}

std::string with_attribute(const std::string& bytes, const char* name, const std::string& from, const std::string& to) {
  const std::string changed = replaced(root_attribute(bytes, name), from, to);
  return with_hdf5(bytes, [&](hid_t file) { set_attribute(file, "/", name, {changed}); });
}

}  // namespace oribi::testing
