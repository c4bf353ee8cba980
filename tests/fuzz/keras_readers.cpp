// Keras's configs, and the part of HDF5 that oribi reads itself. libarchive and libhdf5 get only whole files.
#include "fuzz/readers.hpp"

#ifndef ORIBI_KERAS_FIXTURES

std::vector<std::string> oribi::testing::keras_model_files() { return {}; }
std::vector<oribi::testing::Reader> oribi::testing::keras_readers() { return {}; }

#else

#include <filesystem>
#include <map>

#include "containers/hdf5_headers.hpp"
#include "containers/zip.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/error.hpp"
#include "oribi/keras.hpp"

namespace oribi::testing {
namespace {

using keras::detail::ZipEntries;

/// Each .keras file that real Keras wrote and oribi loads, by a name such as "3.16.0/residual".
const std::map<std::string, ZipEntries>& keras_archives() {
  static const std::map<std::string, ZipEntries> archives = [] {
    std::map<std::string, ZipEntries> found;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(ORIBI_KERAS_FIXTURES)) {
      const std::filesystem::path& path = entry.path();
      if (path.extension() != ".keras" || path.stem() == "users_code" || path.stem() == "shared_across_models")
        continue;
      const std::string file = detail::read_file(path);
      found[(path.parent_path().filename() / path.stem()).generic_string()] = keras::detail::read_zip(
          file, {"config.json", "metadata.json", "model.weights.h5"}, keras::detail::UnpackBudget(file));
    }
    return found;
  }();
  return archives;
}

/// The input is a config. If a second line names a file, the config replaces that file's, and so meets real weights.
void read_keras_config(std::string_view bytes) {
  const std::string_view config = take_line(bytes);
  const auto found = keras_archives().find(std::string(bytes));
  if (found == keras_archives().end()) {
    use_model(keras::model_from_json(config, {.max_parameters = 20000}), false);
    return;
  }
  ZipEntries entries = found->second;
  entries["config.json"] = config;
  load_and_use(keras::detail::zip_bytes(entries));
}

std::vector<std::string> keras_config_seeds() {
  std::vector<std::string> seeds;
  for (const auto& [name, entries] : keras_archives()) {
    seeds.push_back(Config::parse(entries.at("config.json")).to_json() + "\n" + (seeds.size() % 3 == 0 ? "" : name));
  }
  return seeds;
}

/// Reads the root's header, and whatever else starts as an object's header does.
void read_hdf5_headers(std::string_view bytes) {
  keras::detail::UnpackBudget budget(bytes);
  keras::detail::Hdf5Headers headers(bytes, budget);
  if (const auto root = headers.root_address()) headers.read(*root);
  constexpr std::string_view one_link("\1\0\0\0", 4);
  for (std::size_t at = 0; at + 16 <= bytes.size(); at += 8) {
    if (bytes[at] != 1 || bytes[at + 1] != 0 || bytes.substr(at + 4, 4) != one_link) continue;
    try {
      headers.read(at);
    } catch (const Error& error) {
      expect(dynamic_cast<const OutOfMemoryError*>(&error) == nullptr, "no declared size is trusted");
    }
  }
}

std::vector<std::string> hdf5_seeds() {
  std::vector<std::string> seeds;
  for (const char* version : {"2.13.1", "3.16.0"}) {
    seeds.push_back(detail::read_file(std::filesystem::path(ORIBI_KERAS_FIXTURES) / version / "conv_grouped.h5"));
  }
  return seeds;
}

}  // namespace

std::vector<std::string> keras_model_files() {
  std::vector<std::string> files;
  for (const auto& [name, entries] : keras_archives()) {
    if (name.starts_with("3.16")) files.push_back(keras::detail::zip_bytes(entries));
  }
  return files;
}

std::vector<Reader> keras_readers() {
  return {{"keras", read_keras_config, keras_config_seeds}, {"hdf5", read_hdf5_headers, hdf5_seeds}};
}

}  // namespace oribi::testing

#endif
