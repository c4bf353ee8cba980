#include "core/modules.hpp"

#include <sstream>
#include <vector>

#include "oribi/backend/shared_library.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::detail {
namespace {

std::vector<std::filesystem::path> module_folders() {
  std::vector<std::filesystem::path> folders;
  std::istringstream list(environment("ORIBI_MODULE_PATH").value_or(""));
  for (std::string folder; std::getline(list, folder, ':');) {
    if (!folder.empty()) folders.push_back(std::filesystem::absolute(path_of(folder)));
  }
  if (const std::filesystem::path home = binary_directory(); !home.empty()) {
    folders.insert(folders.end(), {home, home / "oribi", home / "lib" / "oribi", home.parent_path() / "lib" / "oribi"});
    const std::filesystem::path installed = home.parent_path() / ORIBI_LIBDIR / "oribi";  // Such as lib64.
    if (installed != folders.back()) folders.push_back(installed);
  }
  return folders;
}

const backend::Table& open_module(const std::string& path) {
  backend::EntryPoint entry = nullptr;
  try {
    backend::SharedLibrary({path}).bind(backend::entry_point_name, entry);
  } catch (const std::runtime_error& error) {
    fail("cannot load the module: ", error.what());
  }
  const backend::Table* table = entry(backend::abi_version);
  if (table == nullptr) fail(path, " belongs to another version of oribi; rebuild or reinstall it");
  return *table;
}

}  // namespace

const backend::Table& load_module(const std::string& family) {
  const std::string file = "liboribi_" + family + ".so";
  std::vector<std::string> searched;
  for (const std::filesystem::path& folder : module_folders()) {
    std::error_code ignored;
    if (std::filesystem::exists(folder / file, ignored)) return open_module(path_text(folder / file));
    searched.push_back(path_text(folder));
  }
  fail("the module ", file, " is not in ", join(searched),
       "; build oribi with that toolkit installed, or set ORIBI_MODULE_PATH");
}

}  // namespace oribi::detail
