#include "libraries/loading.hpp"

#include <filesystem>
#include <sstream>

namespace oribi::cuda {
namespace {

std::filesystem::path path_from(const std::string& utf8) { return std::u8string(utf8.begin(), utf8.end()); }

std::string text_of(const std::filesystem::path& path) {
  const std::u8string utf8 = path.u8string();
  return {utf8.begin(), utf8.end()};
}

bool folder_holds(const std::string& folder, const std::string& file) {
  std::error_code ignored;
  return !folder.empty() && std::filesystem::exists(path_from(folder + "/" + file), ignored);
}

/// Where scripts/setup-cuda puts the libraries.
std::string own_library_folder() {
  if (const auto folder = backend::environment("ORIBI_CUDA_HOME")) return *folder + "/lib";
  if (const auto data = backend::environment("XDG_DATA_HOME")) return *data + "/oribi/cuda/lib";
  const auto home = backend::environment("HOME");
  return home ? *home + "/.local/share/oribi/cuda/lib" : "";
}

bool is_on_library_path(const std::string& file) {
  std::istringstream folders(backend::environment("LD_LIBRARY_PATH").value_or(""));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (folder_holds(folder, file)) return true;
  }
  return false;
}

}  // namespace

std::string nvidia_file(const std::string& name, int major) {
  const std::string number = std::to_string(major);
  return backend::library_name("lib" + name + ".so." + number, name + "64_" + number + ".dll");
}

backend::SharedLibrary load_nvidia_library(const std::string& file, const std::string& beside) {
  // A second copy beside the one that a host program has loaded would mix the parts of two versions.
  if (backend::SharedLibrary::is_loaded(file) || is_on_library_path(file)) return backend::SharedLibrary({file});
  const std::string preferred = beside.empty() ? own_library_folder() : text_of(path_from(beside).parent_path());
  if (folder_holds(preferred, file)) return backend::SharedLibrary({preferred + "/" + file});
  const std::string& toolkit = built_with().library_folder;
  return folder_holds(toolkit, file) ? backend::SharedLibrary({file, toolkit + "/" + file})
                                     : backend::SharedLibrary({file});
}

std::string real_folder(const backend::SharedLibrary& library) {
  std::error_code ignored;
  return text_of(std::filesystem::weakly_canonical(path_from(library.path()).parent_path(), ignored));
}

}  // namespace oribi::cuda
