#include "sources/archive.hpp"

#include <zlib.h>

#include <algorithm>
#include <charconv>

#include "oribi/backend/shared_library.hpp"
#include "oribi/detail/lasting.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::detail {
namespace {

constexpr std::int64_t tar_block = 512;

bool starts_gzip(std::string_view bytes) { return bytes.starts_with("\x1F\x8B"); }

/// Loaded at run time, so that neither a build nor a program needs it.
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
};

std::int64_t tar_entry_size(std::string_view header) {
  std::string_view digits = header.substr(124, 12);
  digits.remove_prefix(std::min(digits.find_first_not_of(' '), digits.size()));
  std::int64_t size = 0;
  const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), size, 8);
  if (parsed.ec != std::errc() || size < 0) fail("it is not a tar archive, or is damaged");
  return size;
}

}  // namespace

ByteStream::ByteStream(std::string_view bytes) : rest_(bytes) {
  if (!starts_gzip(bytes)) return;
  gzip_ = std::make_unique<z_stream>();
  constexpr int gzip_window = 16 + MAX_WBITS;
  if (inflateInit2(gzip_.get(), gzip_window) != Z_OK) throw OutOfMemoryError("zlib has no memory to start");
}

ByteStream::~ByteStream() {
  if (gzip_) inflateEnd(gzip_.get());
}

std::int64_t ByteStream::most_left() const {
  constexpr std::int64_t best_deflate_ratio = 1032;
  constexpr std::int64_t held_by_zlib = 8;
  return gzip_ ? (std::ssize(rest_) + held_by_zlib) * best_deflate_ratio : std::ssize(rest_);
}

void ByteStream::read(void* into, std::int64_t count) {
  for (std::int64_t done = 0; done < count;) {
    const std::int64_t more = read_some(static_cast<char*>(into) + done, count - done);
    if (more == 0) fail("the file is truncated: ", count - done, " more bytes were expected");
    done += more;
  }
}

std::string ByteStream::read(std::int64_t count) {
  if (count > most_left()) fail("the file is truncated: it cannot hold ", count, " more bytes");
  std::string bytes(count, '\0');
  read(bytes.data(), count);
  return bytes;
}

std::int64_t ByteStream::drain() {
  std::string buffer(1U << 16U, '\0');
  std::int64_t total = 0;
  while (const std::int64_t more = read_some(buffer.data(), std::ssize(buffer))) total += more;
  return total;
}

std::int64_t ByteStream::read_some(char* into, std::int64_t count) {
  if (gzip_) return inflate_some(into, count);
  const std::size_t copied = rest_.copy(into, count);
  rest_.remove_prefix(copied);
  return static_cast<std::int64_t>(copied);
}

std::int64_t ByteStream::inflate_some(char* into, std::int64_t count) {
  constexpr std::int64_t largest_step = 1U << 30U;  // zlib counts in 32 bits.
  const auto room = static_cast<uInt>(std::min(count, largest_step));
  gzip_->next_out = reinterpret_cast<Bytef*>(into);
  gzip_->avail_out = room;
  while (gzip_->avail_out == room && !ended_) {
    const auto offered = static_cast<uInt>(std::min<std::int64_t>(std::ssize(rest_), largest_step));
    gzip_->next_in = reinterpret_cast<Bytef*>(const_cast<char*>(rest_.data()));
    gzip_->avail_in = offered;
    const int status = inflate(gzip_.get(), Z_NO_FLUSH);
    rest_.remove_prefix(offered - gzip_->avail_in);
    if (status == Z_STREAM_END) {
      // Parallel compressors write several members in a row.
      ended_ = !starts_gzip(rest_);
      inflateReset(gzip_.get());
    } else if (status == Z_BUF_ERROR) {
      fail("the file is truncated: its gzip data ends too soon");
    } else if (status != Z_OK) {
      fail("its gzip data is damaged: ", gzip_->msg != nullptr ? gzip_->msg : zError(status));
    }
  }
  return room - gzip_->avail_out;
}

bool inflate_at_once(std::string_view bytes, void* into, std::int64_t size) {
  if (!starts_gzip(bytes)) return false;
  const auto& library = lasting([] { return Libdeflate(); });
  if (library.inflate_gzip == nullptr) return false;
  const std::unique_ptr<void, void (*)(void*)> decompressor(library.create(), library.destroy);
  std::size_t read = 0;
  // Without a place for the count written, it succeeds only by filling the buffer exactly.
  return decompressor &&
         library.inflate_gzip(decompressor.get(), bytes.data(), bytes.size(), into, size, &read, nullptr) == 0 &&
         read == bytes.size();
}

void for_each_tar_file(std::string_view archive, const std::function<void(const std::string&, std::string)>& visit) {
  ByteStream stream(archive);
  for (std::string header = stream.read(tar_block); header[0] != '\0'; header = stream.read(tar_block)) {
    const std::int64_t size = tar_entry_size(header);
    std::string contents = stream.read(size);
    stream.read((tar_block - (size % tar_block)) % tar_block);
    const bool is_file = header[156] == '0' || header[156] == '\0';
    if (is_file) visit(header.substr(0, std::min<std::size_t>(header.find('\0'), 100)), std::move(contents));
  }
  stream.drain();
}

std::map<std::string, std::string> read_tar(std::string_view archive, const std::vector<std::string>& names) {
  std::map<std::string, std::string> files;
  for_each_tar_file(archive, [&](const std::string& path, std::string contents) {
    const std::string name = path.substr(path.rfind('/') + 1);
    if (std::ranges::count(names, name) > 0) files[name] = std::move(contents);
  });
  for (const std::string& name : names) {
    if (!files.contains(name)) fail("the archive holds no ", name);
  }
  return files;
}

}  // namespace oribi::detail
