// gzip and tar, from memory.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct z_stream_s;

namespace oribi::detail {

/// A file's contents, inflated on the way if they are gzip. Does not own them.
class ByteStream {
 public:
  explicit ByteStream(std::string_view bytes);
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;
  ~ByteStream();

  /// An upper bound on what is left, by which to check a declared size before allocating.
  std::int64_t most_left() const;
  /// Throws if fewer than `count` bytes are left.
  void read(void* into, std::int64_t count);
  std::string read(std::int64_t count);
  /// Reads to the end, which verifies gzip's checksum. Returns the number of bytes that were left.
  std::int64_t drain();

 private:
  std::int64_t read_some(char* into, std::int64_t count);
  std::int64_t inflate_some(char* into, std::int64_t count);

  std::string_view rest_;
  std::unique_ptr<z_stream_s> gzip_;
  bool ended_ = false;
};

/// Inflates gzip of a known size through libdeflate, at three times zlib's speed. False if that library is not
/// installed or the bytes are anything else; a ByteStream then reads them, or says what is wrong.
bool inflate_at_once(std::string_view bytes, void* into, std::int64_t size);

/// Calls `visit(path, contents)` for each plain file of a tar or tar.gz archive. Paths are cut to 100 bytes.
void for_each_tar_file(std::string_view archive, const std::function<void(const std::string&, std::string)>& visit);

/// The files of a tar or tar.gz archive that have these names, in whichever folder. Throws if one is missing.
std::map<std::string, std::string> read_tar(std::string_view archive, const std::vector<std::string>& names);

}  // namespace oribi::detail
