// The offsets are those of the HDF5 File Format Specification, version 3.0.
#include "containers/hdf5_headers.hpp"

namespace oribi::keras::detail {
namespace {

enum MessageType : std::uint8_t {
  dataspace_message = 0x01,
  datatype_message = 0x03,
  old_fill_message = 0x04,
  fill_message = 0x05,
  layout_message = 0x08,
  attribute_message = 0x0C,
  continuation_message = 0x10
};
enum TypeClass : std::uint8_t { string_class = 3, opaque_class = 5, variable_length_class = 9 };

/// What each message and string counts against the budget, so that no loop in a file runs long.
constexpr double bookkeeping_bytes = 64;

void require_intact(bool condition, const char* what) {
  if (!condition) fail("the HDF5 data is cut short or damaged (", what, ")");
}

std::string_view part_of(std::string_view bytes, std::uint64_t offset, std::uint64_t length) {
  require_intact(offset <= bytes.size() && length <= bytes.size() - offset, "a size or address is out of range");
  return bytes.substr(offset, length);
}

std::uint64_t number_at(std::string_view bytes, std::uint64_t offset, int width) {
  const std::string_view digits = part_of(bytes, offset, width);
  std::uint64_t value = 0;
  for (int i = width; i-- > 0;) value = value << 8U | static_cast<unsigned char>(digits[i]);
  return value;
}

std::uint64_t padded_to_8(std::uint64_t length) { return (length + 7) / 8 * 8; }
std::string_view up_to_null(std::string_view bytes) { return bytes.substr(0, bytes.find('\0')); }

/// In floating point, since the product can overflow.
double elements_in(std::string_view dataspace) {
  const bool is_first_version = number_at(dataspace, 0, 1) == 1;
  const std::uint64_t rank = number_at(dataspace, 1, 1);
  const std::uint64_t has_maxima = number_at(dataspace, 2, 1) & 1U;
  const std::string_view lengths = part_of(dataspace, is_first_version ? 8 : 4, 8 * rank * (1 + has_maxima));
  double count = !is_first_version && number_at(dataspace, 3, 1) == 2 ? 0 : 1;
  for (std::uint64_t axis = 0; axis < rank; ++axis) count *= static_cast<double>(number_at(lengths, 8 * axis, 8));
  return count;
}

/// Other types are never weights, and some nest more types by sizes that the library does not check.
bool is_plain_type(std::string_view datatype) {
  const std::uint64_t type_class = number_at(datatype, 0, 1) & 15U;
  require_intact(number_at(datatype, 4, 4) > 0, "a type has no size");
  if (type_class == opaque_class) part_of(datatype, 8, number_at(datatype, 1, 1));
  if (type_class <= 1) part_of(datatype, 8, type_class == 0 ? 4 : 12);
  return type_class <= 1 || type_class == opaque_class;
}

void check_chunk_layout(std::string_view layout) {
  const std::uint64_t lengths = number_at(layout, 2, 1);
  require_intact(lengths >= 2, "a chunk has no shape");
  for (std::uint64_t i = 0; i < lengths; ++i) require_intact(number_at(layout, 11 + 4 * i, 4) > 0, "a chunk is empty");
}

}  // namespace

Hdf5Headers::Hdf5Headers(std::string_view file, UnpackBudget& budget) : file_(file), budget_(budget) {
  const std::uint64_t version = number_at(file, 8, 1);
  if (version > 1) return;
  require_intact(number_at(file, 13, 2) == 0x0808, "its addresses do not have 8 bytes");
  require_intact(number_at(file, 24 + 4 * version, 8) == 0, "its base address is not 0");
  root_address_ = number_at(file, 64 + 4 * version, 8);
}

std::optional<Hdf5Object> Hdf5Headers::read(std::uint64_t address) {
  if (!root_address_ || part_of(file_, address, 4) == "OHDR") return std::nullopt;
  const std::string_view prefix = part_of(file_, address, 16);
  require_intact(prefix[0] == 1, "an object has no header");
  Hdf5Object object;
  double elements = 0;
  double element_bytes = 0;
  std::optional<double> compact_bytes;
  std::vector<std::uint64_t> fill_sizes;
  for (std::vector blocks{part_of(file_, address + 16, number_at(prefix, 8, 4))}; !blocks.empty();) {
    std::string_view rest = blocks.back();
    blocks.pop_back();
    while (!rest.empty()) {
      budget_.spend(bookkeeping_bytes, "the HDF5 headers");
      const std::uint64_t type = number_at(rest, 0, 2);
      const std::string_view message = part_of(rest, 8, number_at(rest, 2, 2));
      require_intact((number_at(rest, 4, 1) & 2U) == 0, "a header refers to a shared message");
      rest.remove_prefix(8 + message.size());
      if (type == continuation_message) {
        blocks.push_back(part_of(file_, number_at(message, 0, 8), number_at(message, 8, 8)));
      } else if (type == attribute_message) {
        read_attribute(message, object.attributes);
      } else if (type == dataspace_message) {
        elements = elements_in(message);
      } else if (type == datatype_message) {
        object.can_open = object.can_open && is_plain_type(message);
        element_bytes = static_cast<double>(number_at(message, 4, 4));
      } else if (type == old_fill_message) {
        fill_sizes.push_back(part_of(message, 4, number_at(message, 0, 4)).size());
      } else if (type == fill_message && number_at(message, 0, 1) < 3 && number_at(message, 3, 1) != 0) {
        fill_sizes.push_back(part_of(message, 8, number_at(message, 4, 4)).size());
      } else if (type == fill_message && number_at(message, 0, 1) == 3 && (number_at(message, 1, 1) & 0x20U) != 0) {
        fill_sizes.push_back(part_of(message, 6, number_at(message, 2, 4)).size());
      } else if (type == layout_message) {
        require_intact(number_at(message, 0, 1) >= 3, "an array has a layout from before HDF5 1.6");
        if (number_at(message, 1, 1) == 0) compact_bytes = part_of(message, 4, number_at(message, 2, 2)).size();
        if (number_at(message, 0, 1) == 3 && number_at(message, 1, 1) == 2) check_chunk_layout(message);
      }
    }
  }
  require_intact(!compact_bytes || *compact_bytes == elements * element_bytes, "an array is not as long as its shape");
  for (const std::uint64_t size : fill_sizes) {
    require_intact(size == 0 || static_cast<double>(size) == element_bytes, "a fill value has the wrong size");
  }
  return object;
}

void Hdf5Headers::read_attribute(std::string_view message, Hdf5Contents::Attributes& attributes) {
  const std::uint64_t version = number_at(message, 0, 1);
  require_intact(version >= 1 && version <= 3, "an attribute is of no known version");
  std::uint64_t at = version == 3 ? 9 : 8;
  const auto next_field = [&](std::uint64_t size_offset) {
    const std::string_view field = part_of(message, at, number_at(message, size_offset, 2));
    at += version == 1 ? padded_to_8(field.size()) : field.size();
    return field;
  };
  const std::string name(up_to_null(next_field(2)));
  const std::string_view datatype = next_field(4);
  const std::string_view dataspace = next_field(6);
  std::vector<std::string>& strings = attributes[name];
  if (version > 1 && number_at(message, 1, 1) != 0) return;  // Its type lies elsewhere, so it is not Keras's.

  const std::uint64_t type_class = number_at(datatype, 0, 1) & 15U;
  const bool is_variable = type_class == variable_length_class && (number_at(datatype, 1, 1) & 15U) == 1;
  if (!is_variable && type_class != string_class) return;
  const std::uint64_t width = is_variable ? 16 : number_at(datatype, 4, 4);
  const double count = elements_in(dataspace);
  require_intact(count <= static_cast<double>(message.size()), "an attribute is longer than its place");
  for (std::uint64_t i = 0; i < static_cast<std::uint64_t>(count); ++i) {
    const std::string_view stored = part_of(message, at + i * width, width);
    const std::string_view string = is_variable ? heap_string(stored) : up_to_null(stored);
    budget_.spend(bookkeeping_bytes + static_cast<double>(string.size()), name);
    strings.emplace_back(string);
  }
}

std::string_view Hdf5Headers::heap_string(std::string_view reference) {
  const std::uint64_t length = number_at(reference, 0, 4);
  const std::uint64_t address = number_at(reference, 4, 8);
  if (length == 0) return {};
  const auto [heap, is_new] = heaps_.try_emplace(address);
  if (is_new) {
    require_intact(part_of(file_, address, 4) == "GCOL", "a string's heap is missing");
    const std::string_view objects = part_of(file_, address, number_at(file_, address + 8, 8));
    // Index 0 is the free space at the end.
    for (std::uint64_t at = 16; at + 16 <= objects.size() && number_at(objects, at, 2) != 0;) {
      budget_.spend(bookkeeping_bytes, "the HDF5 strings");
      const std::string_view object = part_of(objects, at + 16, number_at(objects, at + 8, 8));
      heap->second[number_at(objects, at, 2)] = object;
      at += 16 + padded_to_8(object.size());
    }
  }
  const auto found = heap->second.find(number_at(reference, 12, 4));
  require_intact(found != heap->second.end() && found->second.size() == length, "a string is missing from its heap");
  return found->second;
}

}  // namespace oribi::keras::detail
