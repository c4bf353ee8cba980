#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

/// Marks a module's entry point.
#ifdef _WIN32
#define ORIBI_MODULE_EXPORT __declspec(dllexport)
#else
#define ORIBI_MODULE_EXPORT __attribute__((visibility("default")))
#endif

namespace oribi::backend {

/// The one of the two that this system uses.
inline std::string library_name([[maybe_unused]] const std::string& on_linux,
                                [[maybe_unused]] const std::string& on_windows) {
#ifdef _WIN32
  return on_windows;
#else
  return on_linux;
#endif
}

/// An environment variable that is set and not empty, in UTF-8.
std::optional<std::string> environment(const char* name);

/// A library loaded at run time. It is never unloaded: GPU libraries keep threads and exit handlers.
class SharedLibrary {
 public:
  /// Loads the first candidate that loads: a path, or a bare name for the system's search, which leaves out the working
  /// directory. If none does, throws std::runtime_error with the loader's reasons.
  explicit SharedLibrary(const std::vector<std::string>& candidates);

  /// Whether the process already has a library of this bare name.
  static bool is_loaded(const std::string& name);

  /// Sets a function pointer; throws std::runtime_error if the library lacks the symbol.
  template <class Function>
  void bind(const char* name, Function*& function) const {
    function = reinterpret_cast<Function*>(symbol(name));
  }
  /// The same, but a missing symbol leaves the pointer null and gives false.
  template <class Function>
  bool try_bind(const char* name, Function*& function) const {
    try {
      bind(name, function);
    } catch (const std::runtime_error&) {
      function = nullptr;
    }
    return function != nullptr;
  }
  /// Where it was found.
  const std::string& path() const { return path_; }

 private:
  void* symbol(const char* name) const;

  void* handle_ = nullptr;
  std::string path_;
};

}  // namespace oribi::backend
