#include "images/codec.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <memory>

#include "oribi/detail/text.hpp"

// Static, so that a program may compile its own stb too.
#define STB_IMAGE_STATIC
#define STB_IMAGE_WRITE_STATIC
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STBI_ONLY_BMP
#define STBI_ONLY_GIF
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_WRITE_NO_STDIO
#define STBI_ASSERT(condition) static_cast<void>(0)
// Zeroed, so that what a damaged file leaves unwritten is the same in every run.
#define STBI_MALLOC(size) std::calloc(size, 1)
#define STBI_REALLOC(memory, size) std::realloc(memory, size)
#define STBI_FREE(memory) std::free(memory)
#ifndef __clang_analyzer__
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#include <stb_image.h>
#include <stb_image_write.h>

namespace oribi::detail {
namespace {

template <class Element, class Load>
Tensor loaded_pixels(std::string_view bytes, int channels, Load load, DType dtype) {
  if (bytes.size() > std::numeric_limits<int>::max()) fail("the file is larger than the limit of 2 GiB");
  int width = 0;
  int height = 0;
  int stored_channels = 0;
  auto* const pixels = load(reinterpret_cast<const stbi_uc*>(bytes.data()), static_cast<int>(bytes.size()), &width,
                            &height, &stored_channels, channels);
  const std::unique_ptr<void, void (*)(void*)> owner(pixels, stbi_image_free);
  if (pixels == nullptr) {
    const char* const known = stbi_failure_reason();
    const std::string_view reason = known != nullptr ? known : "no reason given";
    if (reason == "outofmem") throw OutOfMemoryError("there is no memory left to decode it");
    fail("it is damaged or not supported (", reason, ")");
  }
  Tensor image = empty({height, width, channels}, dtype);
  std::copy_n(pixels, image.size(), image.data<Element>());
  return image;
}

}  // namespace

Tensor decode_pixels(std::string_view bytes, int channels) {
  return loaded_pixels<std::uint8_t>(bytes, channels, stbi_load_from_memory, DType::uint8);
}

Tensor decode_deep_pixels(std::string_view bytes, int channels) {
  return loaded_pixels<std::int32_t>(bytes, channels, stbi_load_16_from_memory, DType::int32);
}

std::string png_bytes(const Tensor& pixels) {
  const auto length = [&](int axis) { return static_cast<int>(pixels.shape()[axis]); };
  const auto append = [](void* file, void* bytes, int count) {
    static_cast<std::string*>(file)->append(static_cast<const char*>(bytes), count);
  };
  std::string file;
  if (stbi_write_png_to_func(append, &file, length(1), length(0), length(2), pixels.raw_data(), 0) == 0) {
    throw OutOfMemoryError(text("there is no memory left to encode a PNG of shape ", pixels.shape()));
  }
  return file;
}

}  // namespace oribi::detail
