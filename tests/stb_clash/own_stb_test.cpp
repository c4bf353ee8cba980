// A program with its own copy of stb links with oribi, and the two copies share no settings.
#ifndef __clang_analyzer__
#define STBI_WINDOWS_UTF8
#define STBIW_WINDOWS_UTF8
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#define STBI_ONLY_PNG
#include <stb_image.h>
#include <stb_image_write.h>

#include <array>

#include "oribi/images.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

TEST_CASE("the program's stb and oribi's read each other's PNGs") {
  const TemporaryFolder folder;
  stbi_set_flip_vertically_on_load(1);
  const std::array<unsigned char, 2> column{10, 200};
  REQUIRE(stbi_write_png((folder / "own.png").c_str(), 1, 2, 1, column.data(), 1) != 0);
  const Tensor image = load_image(folder / "own.png", {.color_mode = "grayscale"});
  check_values(image, {10, 200});

  save_png(folder / "oribi.png", image);
  int width = 0;
  int height = 0;
  stbi_uc* flipped = stbi_load((folder / "oribi.png").c_str(), &width, &height, nullptr, 1);
  REQUIRE(flipped != nullptr);
  CHECK(height == 2);
  CHECK(flipped[0] == 200);
  stbi_image_free(flipped);
}

}  // namespace
}  // namespace oribi::testing
