#include "oribi/npy.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>

#include "oribi/autograd.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"

namespace oribi {
namespace {

using detail::fail;

static_assert(std::endian::native == std::endian::little, "only '>' types have their bytes swapped");

constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyType {
  std::string_view code;  ///< NumPy's letter for the kind, and the width in bytes.
  DType dtype;

  char kind() const { return code[0]; }
  int width() const { return code[1] - '0'; }
};

/// The first entry of each DType is the one that needs no widening.
constexpr std::array<NpyType, 12> npy_types{{{"f4", DType::float32},
                                             {"f8", DType::float64},
                                             {"i4", DType::int32},
                                             {"i8", DType::int64},
                                             {"u1", DType::uint8},
                                             {"f2", DType::float32},
                                             {"b1", DType::uint8},
                                             {"i1", DType::int32},
                                             {"i2", DType::int32},
                                             {"u2", DType::int32},
                                             {"u4", DType::int64},
                                             {"u8", DType::int64}}};

std::string_view npy_code_of(DType dtype) { return std::ranges::find(npy_types, dtype, &NpyType::dtype)->code; }

struct NpyHeader {
  NpyType type{};
  bool is_big_endian = false;
  bool is_column_major = false;
  Shape shape{};
};

/// Reads the one Python dictionary that a header may hold. Nothing is evaluated.
class NpyHeaderReader {
 public:
  explicit NpyHeaderReader(std::string_view text) : rest_(text) {}

  NpyHeader read() {
    std::optional<std::string_view> type;
    std::optional<bool> is_column_major;
    std::optional<Shape> shape;
    expect("{");
    read_items("}", [&] {
      const std::string_view key = read_string();
      expect(":");
      if (key == "descr" && !type) {
        if (take("[") || take("(")) fail("it holds records with fields; save each field as an array of its own");
        type = read_string();
      } else if (key == "fortran_order" && !is_column_major) {
        is_column_major = take("True");
        if (!*is_column_major) expect("False");
      } else if (key == "shape" && !shape) {
        shape = read_shape();
      } else {
        fail("its header has an unknown or repeated key '", key.substr(0, 40), "'");
      }
    });
    skip_space();
    if (!rest_.empty()) fail("its header goes on after the closing brace");
    if (!type || !is_column_major || !shape) fail("its header lacks descr, fortran_order or shape");
    return {type_of(*type), type->starts_with('>'), *is_column_major, *shape};
  }

 private:
  static NpyType type_of(std::string_view description) {
    const std::string_view code = description.substr(description.find_first_of("<>|=") == 0 ? 1 : 0);
    const auto* const found = std::ranges::find(npy_types, code, &NpyType::code);
    if (found != npy_types.end()) return *found;
    if (code.starts_with('O')) fail("it holds pickled Python objects, which are never read; save an array of numbers");
    if (code.starts_with('U') || code.starts_with('S')) fail("it holds text; save an array of numbers");
    fail("its type is '", description.substr(0, 40), "', but must be bool, an integer, float16, float32 or float64");
  }

  void skip_space() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool take(std::string_view token) {
    skip_space();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) fail("its header is damaged: expected '", token, "'");
  }

  template <class ReadItem>
  void read_items(std::string_view closer, const ReadItem& read_item) {
    while (!take(closer)) {
      read_item();
      if (take(",")) continue;
      expect(closer);
      return;
    }
  }

  std::string_view read_string() {
    const std::string_view quote = take("\"") ? "\"" : "'";
    if (quote == "'") expect(quote);
    const std::string_view value = rest_.substr(0, rest_.find(quote));
    rest_.remove_prefix(value.size());
    expect(quote);
    return value;
  }

  Shape read_shape() {
    Shape shape;
    expect("(");
    read_items(")", [&] {
      std::int64_t length = 0;
      const auto [stop, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), length);
      if (error != std::errc() || length < 0) fail("its shape must hold whole numbers from 0 to 2^63 - 1");
      rest_.remove_prefix(static_cast<std::size_t>(stop - rest_.data()));
      take("L");  // Python 2's long.
      shape = shape.insert(-1, length);
    });
    return shape;
  }

  std::string_view rest_;
};

std::uint64_t unsigned_in(std::string_view bytes, bool is_big_endian) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    value = value << 8 | static_cast<unsigned char>(bytes[is_big_endian ? i : bytes.size() - 1 - i]);
  }
  return value;
}

float float_of_half(std::uint64_t half) {
  const auto exponent = static_cast<int>(half >> 10 & 31);
  const auto fraction = static_cast<float>(half & 1023);
  float magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) {
    magnitude = fraction == 0 ? std::numeric_limits<float>::infinity() : std::numeric_limits<float>::quiet_NaN();
  }
  return (half & 0x8000) != 0 ? -magnitude : magnitude;
}

/// From the bits of a stored value to bits whose low bytes are that value in the tensor's type.
std::uint64_t widened_bits(std::uint64_t bits, const NpyType& type) {
  if (type.kind() == 'f') return type.width() == 2 ? std::bit_cast<std::uint32_t>(float_of_half(bits)) : bits;
  if (type.kind() == 'b') return bits != 0 ? 1 : 0;
  if (type.kind() == 'u') {
    if (static_cast<std::int64_t>(bits) < 0) fail("it holds ", bits, ", which is too large for int64");
    return bits;
  }
  const std::uint64_t sign = std::uint64_t{1} << (8 * type.width() - 1);
  return (bits ^ sign) - sign;
}

void convert_npy_values(const NpyHeader& header, std::string_view stored, const Tensor& tensor) {
  const int rank = header.shape.rank();
  std::vector<std::int64_t> lengths(header.shape.begin(), header.shape.end());
  std::vector<std::int64_t> strides(rank);
  std::int64_t stride = header.type.width();
  for (int i = 0; i < rank; ++i) {
    const int axis = header.is_column_major ? i : rank - 1 - i;
    strides[axis] = stride;
    stride *= lengths[axis];
  }
  const std::int64_t width = size_of(tensor.dtype());
  char* out = static_cast<char*>(tensor.raw_data());
  std::vector<std::int64_t> index(rank);
  std::int64_t offset = 0;
  for (const char* end = out + tensor.byte_size(); out != end; out += width) {
    const std::uint64_t bits =
        widened_bits(unsigned_in(stored.substr(offset, header.type.width()), header.is_big_endian), header.type);
    std::memcpy(out, &bits, width);
    for (int axis = rank - 1; axis >= 0; --axis) {
      offset += strides[axis];
      if (++index[axis] < lengths[axis]) break;
      offset -= strides[axis] * lengths[axis];
      index[axis] = 0;
    }
  }
}

/// Removes all up to the values from `bytes`.
NpyHeader take_npy_header(std::string_view& bytes) {
  if (bytes.starts_with("PK")) fail("it is a zip file, such as .npz; unzip it, or write each array with numpy.save");
  if (bytes.starts_with("version https://git-lfs")) fail("it is a Git LFS pointer; fetch the file with 'git lfs pull'");
  if (bytes.empty()) fail("it is empty");
  if (!bytes.starts_with(npy_magic)) fail("it does not start as numpy.save's files do");
  const auto take = [&bytes](std::uint64_t count) {
    if (count > bytes.size()) fail("it is truncated within its header");
    const std::string_view part = bytes.substr(0, count);
    bytes.remove_prefix(count);
    return part;
  };
  take(npy_magic.size());
  const int major = static_cast<unsigned char>(take(1)[0]);
  const int minor = static_cast<unsigned char>(take(1)[0]);
  if (major < 1 || major > 3 || minor != 0) fail("its version is ", major, '.', minor, ", not 1.0, 2.0 or 3.0");
  const int length_width = major == 1 ? 2 : 4;
  return NpyHeaderReader(take(unsigned_in(take(length_width), false))).read();
}

Tensor parse_npy(std::string_view bytes, const std::string& name) {
  try {
    const NpyHeader header = take_npy_header(bytes);
    const std::int64_t needed = header.shape.size() * header.type.width();
    if (needed != std::ssize(bytes)) {
      fail(needed > std::ssize(bytes) ? "it is truncated: " : "it holds more than one array: ", "shape ", header.shape,
           " takes ", needed, " bytes, but ", bytes.size(), " follow the header");
    }
    Tensor tensor = empty(header.shape, header.type.dtype);
    if (header.is_big_endian || header.is_column_major || header.type.code != npy_code_of(header.type.dtype)) {
      convert_npy_values(header, bytes, tensor);
    } else {
      std::ranges::copy(bytes, static_cast<char*>(tensor.raw_data()));
    }
    return tensor;
  } catch (const Error&) {
    detail::rethrow_with_context("cannot read " + name + " as a .npy array");
  }
}

}  // namespace

Tensor load_npy(const std::string& path) { return parse_npy(detail::read_file(detail::path_of(path)), path); }

Tensor decode_npy(std::string_view bytes) { return parse_npy(bytes, "these bytes"); }

void save_npy(const std::string& path, const Tensor& tensor) {
  if (tensor.dtype() == DType::string) detail::fail("save_npy writes numbers, not strings");
  const Tensor host = stop_gradient(tensor).to(Device());
  std::string shape = host.shape().to_string();
  if (host.rank() == 1) shape.insert(shape.size() - 1, ",");
  std::string header = detail::text("{'descr': '", host.dtype() == DType::uint8 ? '|' : '<', npy_code_of(host.dtype()),
                                    "', 'fortran_order': False, 'shape': ", shape, ", }");
  constexpr std::size_t alignment = 64;
  constexpr std::size_t lead = npy_magic.size() + 4;  // With the version and the header's length.
  header.append(alignment - 1 - (lead + header.size()) % alignment, ' ') += '\n';

  detail::AtomicFile out(detail::path_of(path));
  out.write(detail::text(npy_magic, '\1', '\0', static_cast<char>(header.size() % 256),
                         static_cast<char>(header.size() / 256), header));
  out.write(detail::tensor_bytes(host));
  out.commit();
}

}  // namespace oribi
