#include "sources/idx.hpp"

#include <vector>

#include "oribi/detail/text.hpp"
#include "oribi/ops.hpp"
#include "sources/archive.hpp"
#include "support/bytes.hpp"

namespace oribi::detail {
namespace {

constexpr std::uint32_t idx_images = 2051;
constexpr std::uint32_t idx_labels = 2049;

const char* idx_contents(std::uint32_t magic) { return magic == idx_images ? "images" : "labels"; }

void check_idx_magic(std::uint32_t magic, std::uint32_t expected) {
  if (magic == expected) return;
  if (magic == idx_images || magic == idx_labels) {
    fail("it holds ", idx_contents(magic), ", not ", idx_contents(expected), " (its magic number is ", magic, ", not ",
         expected, "): were two files swapped?");
  }
  fail("it is not an IDX file of ", idx_contents(expected), ": its magic number is ", magic, ", not ", expected);
}

/// The bytes, with as many axes as the magic number's last byte says.
Tensor parse_idx(std::string_view bytes, std::uint32_t magic) {
  if (bytes.empty()) fail("the file is empty");
  ByteStream stream(bytes);
  check_idx_magic(big_endian(stream.read(4), 0, 4), magic);
  std::vector<std::int64_t> dims(magic & 0xFFU);
  double declared = 1;  // Three lengths of 32 bits could overflow an integer.
  for (std::int64_t& length : dims) {
    length = big_endian(stream.read(4), 0, 4);
    declared *= static_cast<double>(length);
  }
  const Shape shape(dims);
  if (declared == 0) fail("it holds no ", idx_contents(magic), ": its header declares the shape ", shape);
  if (declared > static_cast<double>(stream.most_left())) {
    fail("the file is truncated: its header declares ", idx_contents(magic), " of shape ", shape, ", but it has only ",
         bytes.size(), " bytes");
  }
  const std::int64_t header_bytes = 4 * (1 + std::ssize(dims));
  const Tensor file = empty({header_bytes + shape.size()}, DType::uint8);
  Tensor values = reshape(file.rows(header_bytes, file.size()), magic == idx_images ? shape.insert(3, 1) : shape);
  if (inflate_at_once(bytes, file.raw_data(), file.size())) return values;
  stream.read(values.raw_data(), values.size());
  if (const std::int64_t extra = stream.drain(); extra > 0) {
    fail("it has ", extra, " bytes more than the ", idx_contents(magic), " of shape ", shape,
         " that its header declares");
  }
  return values;
}

}  // namespace

Tensor parse_idx_images(std::string_view bytes) { return parse_idx(bytes, idx_images); }

Tensor parse_idx_labels(std::string_view bytes, int classes) {
  const Tensor narrow = parse_idx(bytes, idx_labels);
  const auto* first = narrow.data<std::uint8_t>();
  const std::vector<std::int32_t> labels(first, first + narrow.size());
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (labels[i] >= classes) fail("sample ", i, " has the label ", labels[i], ", outside 0 to ", classes - 1);
  }
  return {narrow.shape(), labels};
}

}  // namespace oribi::detail
