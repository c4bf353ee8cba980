#include "images/libjpeg.hpp"

#include <algorithm>
#include <array>
#include <csetjmp>
#include <stdexcept>

#include "oribi/backend/shared_library.hpp"
#include "oribi/detail/lasting.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::detail {
namespace {

// Distributions build the library for version 6.2 or 8 of its interface, and jpeglib.h describes only the one at hand.
// So these two declare the fields that both start with, and leave room for the rest. The library checks the sizes.

struct JpegDecompressor;

struct JpegErrors {
  void (*error_exit)(JpegDecompressor* state);
  void (*emit_message)(JpegDecompressor* state, int level);
  std::array<void*, 32> rest;
};

struct JpegDecompressor {
  JpegErrors* errors;
  std::array<void*, 2> memory_and_progress;
  std::jmp_buf* client_data;
  std::array<int, 2> kind_and_state;
  void* source;
  unsigned image_width, image_height;
  int components, stored_colours, output_colours;
  unsigned scale_numerator, scale_denominator;
  double gamma;
  std::array<int, 12> options;  ///< Their defaults are the exact transform and smooth upsampling, as in Pillow.
  unsigned output_width, output_height;
  std::array<void*, 64> rest;
};

struct Libjpeg {
  int version = 0;  ///< 0 if it is missing.
  std::size_t state_bytes = 0;
  JpegErrors* (*standard_errors)(JpegErrors* errors) = nullptr;
  void (*create)(JpegDecompressor* state, int version, std::size_t bytes) = nullptr;
  void (*destroy)(JpegDecompressor* state) = nullptr;
  void (*set_source)(JpegDecompressor* state, const char* bytes, unsigned long count) = nullptr;
  int (*read_header)(JpegDecompressor* state, int needs_picture) = nullptr;
  int (*has_many_scans)(JpegDecompressor* state) = nullptr;
  int (*start)(JpegDecompressor* state) = nullptr;
  void (*crop)(JpegDecompressor* state, unsigned* left, unsigned* width) = nullptr;
  unsigned (*skip_rows)(JpegDecompressor* state, unsigned count) = nullptr;
  unsigned (*read_rows)(JpegDecompressor* state, std::uint8_t** rows, unsigned count) = nullptr;
  int (*finish)(JpegDecompressor* state) = nullptr;
};

[[noreturn]] void leave_libjpeg(JpegDecompressor* state) { std::longjmp(*state->client_data, 1); }

/// One picture's decoding.
class JpegReader {
 public:
  explicit JpegReader(const Libjpeg& library) : library_(&library) {
    state_.errors = library.standard_errors(&errors_);
    state_.client_data = &way_out_;
    errors_.error_exit = leave_libjpeg;
    errors_.emit_message = [](JpegDecompressor* state, int level) {
      if (level < 0) leave_libjpeg(state);  // A warning of damage.
    };
  }
  JpegReader(const JpegReader&) = delete;
  JpegReader& operator=(const JpegReader&) = delete;
  ~JpegReader() { library_->destroy(&state_); }

  bool create() {
    return succeeds([&] { library_->create(&state_, library_->version, library_->state_bytes); });
  }

  /// Widens `area` to what it will give. The library cannot turn CMYK into RGB, and so fails here.
  bool start(std::string_view bytes, int channels, int reduction, Box& area) {
    return succeeds([&] {
      constexpr int rgb = 2;
      constexpr int rgba = 12;
      library_->set_source(&state_, bytes.data(), bytes.size());
      library_->read_header(&state_, 1);
      state_.output_colours = channels == 4 ? rgba : rgb;
      state_.scale_numerator = 1;
      state_.scale_denominator = reduction;
      // A progressive file gains little from a crop, which changes how the library smooths an incomplete one.
      const bool may_crop = library_->has_many_scans(&state_) == 0;
      library_->start(&state_);
      if (area.top + area.size.height > state_.output_height || area.left + area.size.width > state_.output_width) {
        leave_libjpeg(&state_);
      }
      if (may_crop) {
        crop_columns(area);
      } else {
        area = {.top = 0, .left = 0, .size = {state_.output_height, state_.output_width}};
      }
    });
  }

  /// Unless the file is known to be sound, its rest is parsed too, so that damage shows whichever part is wanted.
  bool read(const Box& area, std::vector<std::uint8_t*>& rows, std::uint8_t* spare_row, bool is_sound) {
    return succeeds([&] {
      const auto count = static_cast<unsigned>(rows.size());
      const auto below = static_cast<unsigned>(state_.output_height - area.top - count);
      if (area.top > 0) library_->skip_rows(&state_, static_cast<unsigned>(area.top));
      for (unsigned done = 0; done < count;) done += library_->read_rows(&state_, &rows[done], count - done);
      if (is_sound) return;
      if (below > 1) library_->skip_rows(&state_, below - 1);  // Skipping the last too would parse nothing.
      if (below > 0) library_->read_rows(&state_, &spare_row, 1);
      library_->finish(&state_);
    });
  }

 private:
  /// An error leaves `calls` by a jump, so nothing in them may have a destructor.
  template <class Calls>
  bool succeeds(const Calls& calls) {
    if (setjmp(way_out_) != 0) return false;
    calls();
    return true;
  }

  void crop_columns(Box& area) {
    constexpr std::int64_t margin = 8;  // At a crop's edge, colours are upsampled without their neighbours.
    auto left = static_cast<unsigned>(std::max<std::int64_t>(area.left - margin, 0));
    auto width = std::min(static_cast<unsigned>(area.left + area.size.width + margin), state_.output_width) - left;
    library_->crop(&state_, &left, &width);
    area.left = left;
    area.size.width = width;
  }

  const Libjpeg* library_;
  JpegErrors errors_{};
  JpegDecompressor state_{};
  std::jmp_buf way_out_{};
};

Libjpeg bound_libjpeg(const char* file, int version, std::size_t state_bytes) {
  const backend::SharedLibrary library({file});
  Libjpeg jpeg{.version = version, .state_bytes = state_bytes};
  library.bind("jpeg_std_error", jpeg.standard_errors);
  library.bind("jpeg_CreateDecompress", jpeg.create);
  library.bind("jpeg_destroy_decompress", jpeg.destroy);
  library.bind("jpeg_mem_src", jpeg.set_source);
  library.bind("jpeg_read_header", jpeg.read_header);
  library.bind("jpeg_has_multiple_scans", jpeg.has_many_scans);
  library.bind("jpeg_start_decompress", jpeg.start);
  library.bind("jpeg_crop_scanline", jpeg.crop);  // The libjpeg that is not turbo lacks it.
  library.bind("jpeg_skip_scanlines", jpeg.skip_rows);
  library.bind("jpeg_read_scanlines", jpeg.read_rows);
  library.bind("jpeg_finish_decompress", jpeg.finish);
  if (!JpegReader(jpeg).create()) throw std::runtime_error(text(file, " has another interface than its name says"));
  return jpeg;
}

Libjpeg installed_libjpeg() {
  struct Interface {
    const char* file;
    int version;
    std::size_t state_bytes;
  };
  if (backend::library_name("linux", "").empty())
    return {};  // Windows has no such library, so stb_image is its decoder.
  std::vector<std::string> reasons;
  for (const Interface& one : {Interface{"libjpeg.so.8", 80, 656}, Interface{"libjpeg.so.62", 62, 632}}) {
    try {
      return bound_libjpeg(one.file, one.version, one.state_bytes);
    } catch (const std::runtime_error& error) {
      reasons.emplace_back(error.what());
    }
  }
  notice(text("JPEG files are decoded by stb_image, which is slower and rounds otherwise, for want of libjpeg-turbo (",
              join(reasons), "); apt install libjpeg62-turbo, or on Ubuntu libjpeg-turbo8"));
  return {};
}

}  // namespace

std::optional<Patch> decode_with_libjpeg(std::string_view bytes, int channels, int reduction, const Box& wanted,
                                         bool is_sound) {
  const Libjpeg& library = lasting([] { return installed_libjpeg(); });
  if (library.version == 0) return std::nullopt;
  JpegReader reader(library);
  Box area = wanted;
  if (!reader.create() || !reader.start(bytes, channels, reduction, area)) return std::nullopt;
  const Tensor pixels = empty({area.size.height, area.size.width, channels}, DType::uint8);
  auto* const first = pixels.data<std::uint8_t>();
  std::vector<std::uint8_t> spare_row(area.size.width * channels);
  std::vector<std::uint8_t*> rows(area.size.height);
  for (std::size_t y = 0; y < rows.size(); ++y) rows[y] = first + (y * spare_row.size());
  if (!reader.read(area, rows, spare_row.data(), is_sound)) return std::nullopt;
  return Patch{.pixels = pixels, .top = area.top, .left = area.left};
}

}  // namespace oribi::detail
