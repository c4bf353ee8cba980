#pragma once

#include <cstdio>
#include <string>

#include "oribi/datasets.hpp"
#include "sources/tar.hpp"

namespace oribi::testing {

/// Wine lacks the libarchive that comes with Windows. Anywhere else, its absence fails the tests.
inline bool can_read_tar() {
#ifdef _WIN32
  try {
    detail::read_tar(std::string(1024, '\0'), {});
  } catch (const datasets::UnavailableError&) {
    std::puts("SKIPPED: tar archives need libarchive");
    return false;
  }
#endif
  return true;
}

}  // namespace oribi::testing
