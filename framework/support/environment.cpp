// The environment, and the user's folders. The XDG variables count on Windows too, for those who set them there.
#include "oribi/backend/shared_library.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::detail {
namespace {

#ifdef _WIN32
constexpr bool has_windows_folders = true;
#else
constexpr bool has_windows_folders = false;
#endif

std::optional<std::filesystem::path> user_folder(const char* xdg_variable, const char* windows_variable,
                                                 const char* in_home) {
  if (const auto folder = environment(xdg_variable)) return path_of(*folder) / "oribi";
  if (const auto folder = has_windows_folders ? environment(windows_variable) : std::nullopt) {
    return path_of(*folder) / "oribi";
  }
  if (const auto home = home_directory()) return *home / in_home / "oribi";
  return std::nullopt;
}

}  // namespace

std::optional<std::string> environment(const char* name) { return backend::environment(name); }

std::optional<std::filesystem::path> home_directory() {
  if (const auto home = environment(has_windows_folders ? "USERPROFILE" : "HOME")) return path_of(*home);
  return std::nullopt;
}

std::optional<std::filesystem::path> config_directory() { return user_folder("XDG_CONFIG_HOME", "APPDATA", ".config"); }

std::filesystem::path cache_directory() {
  if (const auto folder = user_folder("XDG_CACHE_HOME", "LOCALAPPDATA", ".cache")) return *folder;
  fail("there is no cache folder: set XDG_CACHE_HOME or ", has_windows_folders ? "LOCALAPPDATA" : "HOME");
}

}  // namespace oribi::detail
