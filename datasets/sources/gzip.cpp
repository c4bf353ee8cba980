#include "sources/gzip.hpp"

#include <zlib.h>

#include <algorithm>
#include <memory>

#include "oribi/backend/shared_library.hpp"
#include "oribi/detail/lasting.hpp"
#include "oribi/detail/text.hpp"
#include "support/bytes.hpp"

namespace oribi::detail {
namespace {

bool starts_gzip(std::string_view bytes) { return bytes.starts_with("\x1F\x8B"); }

/// Three times as fast as zlib, where it is installed.
struct Libdeflate {
  void* (*create)() = nullptr;
  void (*destroy)(void* decompressor) = nullptr;
  int (*inflate_gzip)(void* decompressor, const void* in, std::size_t in_bytes, void* out, std::size_t out_bytes,
                      std::size_t* read, std::size_t* written) = nullptr;

  Libdeflate() {
    try {
      const backend::SharedLibrary library({backend::library_name("libdeflate.so.0", "deflate.dll")});
      library.bind("libdeflate_alloc_decompressor", create);
      library.bind("libdeflate_free_decompressor", destroy);
      library.bind("libdeflate_gzip_decompress_ex", inflate_gzip);
    } catch (const std::runtime_error&) {
      inflate_gzip = nullptr;
    }
  }

  /// Whether the bytes are one member that fills the buffer exactly.
  bool fills(std::string_view bytes, void* into, std::size_t size) const {
    if (inflate_gzip == nullptr) return false;
    const std::unique_ptr<void, void (*)(void*)> state(create(), destroy);
    std::size_t read = 0;
    return state && inflate_gzip(state.get(), bytes.data(), bytes.size(), into, size, &read, nullptr) == 0 &&
           read == bytes.size();
  }
};

}  // namespace

void gunzip(std::string_view bytes, const std::function<void*(std::size_t)>& resize) {
  if (!starts_gzip(bytes)) {
    bytes.copy(static_cast<char*>(resize(bytes.size())), bytes.size());
    return;
  }
  // A whole file ends with its size, and a cut one with any number.
  const std::size_t stated = bytes.size() < 4 ? 0 : little_endian(bytes, bytes.size() - 4, 4);
  std::size_t size = stated > 0 && stated <= 16 * bytes.size() ? stated : bytes.size();
  auto* into = static_cast<Bytef*>(resize(size));
  if (lasting([] { return Libdeflate(); }).fills(bytes, into, size)) return;

  z_stream stream{};
  constexpr int gzip_window = 16 + MAX_WBITS;
  if (inflateInit2(&stream, gzip_window) != Z_OK) throw OutOfMemoryError("zlib has no memory to start");
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, inflateEnd);
  constexpr std::size_t largest_step = 1U << 30U;  // zlib counts in 32 bits.
  std::size_t filled = 0;
  // Parallel compressors write several members in a row.
  for (int status = Z_OK; status != Z_STREAM_END || starts_gzip(bytes);) {
    if (status == Z_STREAM_END) inflateReset(&stream);
    if (filled == size) into = static_cast<Bytef*>(resize(size *= 2));
    const uInt offered = stream.avail_in = std::min(bytes.size(), largest_step);
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream.avail_out = std::min(size - filled, largest_step);
    stream.next_out = into + filled;
    status = inflate(&stream, Z_NO_FLUSH);
    if (status == Z_BUF_ERROR) fail("the file is truncated: its gzip data ends too soon");
    if (status != Z_OK && status != Z_STREAM_END)
      fail("its gzip data is damaged: ", stream.msg != nullptr ? stream.msg : zError(status));
    bytes.remove_prefix(offered - stream.avail_in);
    filled = stream.next_out - into;
  }
  resize(filled);
}

std::string gunzip(std::string_view bytes) {
  std::string contents;
  gunzip(bytes, [&](std::size_t size) {
    contents.resize(size);
    return contents.data();
  });
  return contents;
}

}  // namespace oribi::detail
