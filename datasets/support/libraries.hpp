#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "oribi/backend/shared_library.hpp"
#include "oribi/datasets.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::detail {

/// The first of `files` that loads. Libraries of data sets are loaded at run time, so that no app has to ship them.
inline backend::SharedLibrary needed_library(const std::vector<std::string>& files, std::string_view purpose,
                                             std::string_view fix) try {
  return backend::SharedLibrary(files);
} catch (const std::runtime_error& error) {
  throw datasets::UnavailableError(text("cannot ", purpose, " (", error.what(), "); ", fix));
}

}  // namespace oribi::detail
