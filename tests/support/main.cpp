#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <iostream>

#include "oribi/detail/system.hpp"
#include "oribi/error.hpp"
#include "oribi/settings.hpp"

// Tests ask for absurd amounts of memory, at which AddressSanitizer would otherwise end the process.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the sanitizer looks for this name.
extern "C" const char* __asan_default_options() { return "allocator_may_return_null=1"; }

int main(int argc, char** argv) {
  constexpr int skipped = 77;
  // A developer's own settings reach neither this program nor those that it starts.
  oribi::detail::set_environment("ORIBIRC", "none");
  oribi::detail::set_environment("ORIBI_FLAGS", std::nullopt);
  try {
    oribi::configure({.device = oribi::detail::environment("ORIBI_TEST_DEVICE").value_or("cpu"),
                      .cudnn = oribi::detail::environment("ORIBI_TEST_CUDNN")});
  } catch (const oribi::Error& error) {
    std::cout << "SKIPPED: " << error.what() << "\n";
    return skipped;
  }
  return doctest::Context(argc, argv).run();
}
