#include "sources/idx.hpp"

#include <algorithm>
#include <vector>

#include "oribi/detail/text.hpp"
#include "oribi/ops.hpp"
#include "sources/gzip.hpp"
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

/// Inflated straight into a tensor: a copy would slow the start of every run.
Tensor file_contents(std::string_view bytes) {
  Tensor file = empty({0}, DType::uint8);
  gunzip(bytes, [&](std::int64_t size) {
    const Tensor old = file;
    file = size > old.size() ? empty({size}, DType::uint8) : old.rows(0, size);
    if (size > old.size()) std::ranges::copy(tensor_bytes(old), static_cast<char*>(file.raw_data()));
    return file.raw_data();
  });
  return file;
}

/// The bytes, with as many axes as the magic number's last byte says.
Tensor parse_idx(std::string_view bytes, std::uint32_t magic) {
  if (bytes.empty()) fail("the file is empty");
  const Tensor file = file_contents(bytes);
  const auto number = [&](std::int64_t at) {
    if (at + 4 > file.size()) fail("the file is truncated: it ends within its header");
    return big_endian(tensor_bytes(file), at, 4);
  };
  check_idx_magic(number(0), magic);
  Shape shape;
  double declared = 1;  // Three lengths of 32 bits could overflow an integer.
  for (int axis = 0; axis < static_cast<int>(magic & 0xFFU); ++axis) {
    shape = shape.insert(axis, number(4 + (4 * axis)));
    declared *= static_cast<double>(shape[axis]);
  }
  if (declared == 0) fail("it holds no ", idx_contents(magic), ": its header declares the shape ", shape);
  const Tensor values = file.rows(4 + (4 * shape.rank()), file.size());
  if (declared > static_cast<double>(values.size())) {
    fail("the file is truncated: its header declares ", idx_contents(magic), " of shape ", shape, ", but it has only ",
         file.size(), " bytes");
  }
  if (values.size() > shape.size()) {
    fail("it has ", values.size() - shape.size(), " bytes more than the ", idx_contents(magic), " of shape ", shape,
         " that its header declares");
  }
  return reshape(values, magic == idx_images ? shape.insert(3, 1) : shape);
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
