#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <iostream>

#include "oribi/detail/system.hpp"
#include "oribi/error.hpp"
#include "oribi/settings.hpp"

int main(int argc, char** argv) {
  constexpr int skipped = 77;
  try {
    oribi::configure({.device = oribi::detail::environment("ORIBI_TEST_DEVICE").value_or("cpu"),
                      .cudnn = oribi::detail::environment("ORIBI_TEST_CUDNN")});
  } catch (const oribi::Error& error) {
    std::cout << "SKIPPED: " << error.what() << "\n";
    return skipped;
  }
  return doctest::Context(argc, argv).run();
}
