#include "oribi/safetensors.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "native_file.hpp"
#include "oribi/autograd.hpp"
#include "oribi/config.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/detail/lasting.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"

namespace oribi {
namespace {

using detail::fail;

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

constexpr std::size_t length_bytes = sizeof(std::uint64_t);
constexpr const char* metadata_key = "__metadata__";

const std::map<std::string, DType>& stored_types() {
  return detail::lasting([] {
    return std::map<std::string, DType>{{"F32", DType::float32},
                                        {"F64", DType::float64},
                                        {"I32", DType::int32},
                                        {"I64", DType::int64},
                                        {"U8", DType::uint8}};
  });
}

std::string stored_type_name(DType dtype) {
  if (dtype == DType::string) fail("a safetensors file cannot hold strings");
  return std::ranges::find_if(stored_types(), [&](const auto& entry) { return entry.second == dtype; })->first;
}

struct StoredTensor {
  std::string name;
  Shape shape;
  DType dtype;
  std::int64_t begin, end;
};

StoredTensor read_entry(const std::string& name, const Config& entry) {
  try {
    const std::vector<Config>& offsets = entry["data_offsets"].items();
    if (offsets.size() != 2) fail("data_offsets must be a pair");
    StoredTensor tensor{name, entry["shape"].as_shape(),
                        detail::choose("type", entry["dtype"].as_string(), stored_types()), offsets[0].as_integer(),
                        offsets[1].as_integer()};
    const std::int64_t bytes = tensor.shape.size() * size_of(tensor.dtype);
    if (tensor.begin < 0 || tensor.end < tensor.begin || tensor.end - tensor.begin != bytes) {
      fail(tensor.dtype, tensor.shape, " takes ", bytes, " bytes, but it is stored from ", tensor.begin, " to ",
           tensor.end);
    }
    return tensor;
  } catch (const Error&) {
    detail::rethrow_with_context("tensor '" + name + "'");
  }
}

std::string_view header_of(std::string_view bytes) {
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("\x89HDF"))
    fail("it is a zip or HDF5 file, such as Keras writes");
  if (bytes.starts_with("version https://git-lfs")) fail("it is a Git LFS pointer; fetch the file with 'git lfs pull'");
  if (bytes.size() <= length_bytes) fail("it has only ", bytes.size(), " bytes");
  if (bytes[length_bytes] != '{') fail("it does not start with a safetensors header");
  std::uint64_t length = 0;
  std::memcpy(&length, bytes.data(), length_bytes);
  if (length > bytes.size() - length_bytes) {
    fail("it is truncated: its header has ", length, " bytes, but the whole file only ", bytes.size());
  }
  return bytes.substr(length_bytes, length);
}

}  // namespace

TensorFile detail::parse_safetensors(std::string_view bytes) {
  const std::string_view header_text = header_of(bytes);
  const std::string_view data = bytes.substr(length_bytes + header_text.size());
  const Config header = Config::parse(header_text);
  TensorFile file;
  std::vector<StoredTensor> stored;
  for (const auto& [name, entry] : header.members()) {
    if (name != metadata_key) {
      stored.push_back(read_entry(name, entry));
    } else if (!entry.is_null()) {
      for (const auto& [key, value] : entry.members()) file.metadata[key] = value.as_string();
    }
  }
  std::ranges::sort(stored, {}, [](const StoredTensor& tensor) { return std::pair(tensor.begin, tensor.end); });
  std::int64_t covered = 0;
  for (const StoredTensor& tensor : stored) {
    if (tensor.begin != covered)
      fail("tensor '", tensor.name, "' starts at byte ", tensor.begin, " and not at ", covered);
    covered = tensor.end;
  }
  if (covered != std::ssize(data)) {
    fail(covered > std::ssize(data) ? "it is truncated: " : "", "its tensors take ", covered, " bytes, but ",
         data.size(), " follow the header");
  }
  for (const StoredTensor& tensor : stored) {
    const Tensor& values = file.tensors[tensor.name] = empty(tensor.shape, tensor.dtype);
    std::copy(data.begin() + tensor.begin, data.begin() + tensor.end, static_cast<char*>(values.raw_data()));
  }
  return file;
}

void save_safetensors(const std::string& path, const TensorFile& file) {
  if (file.tensors.contains(metadata_key)) fail("a tensor cannot be named ", metadata_key);
  // Widest types first, so that every tensor is aligned for readers that map the file.
  std::vector<std::pair<std::string, Tensor>> tensors(file.tensors.begin(), file.tensors.end());
  std::ranges::stable_sort(tensors, std::greater(), [](const auto& entry) { return size_of(entry.second.dtype()); });

  std::vector<Config::Member> entries{{metadata_key, Config::object({file.metadata.begin(), file.metadata.end()})}};
  std::int64_t offset = 0;
  for (const auto& [name, tensor] : tensors) {
    const Config offsets = Config::array({offset, offset + tensor.byte_size()});
    entries.emplace_back(
        name,
        Config{{"dtype", stored_type_name(tensor.dtype())}, {"shape", tensor.shape()}, {"data_offsets", offsets}});
    offset += tensor.byte_size();
  }
  std::string header = Config::object(std::move(entries)).to_json();
  header.resize((header.size() + length_bytes - 1) / length_bytes * length_bytes, ' ');
  Config::parse(header);  // Never write what the reader's limits would refuse.

  detail::AtomicFile out(detail::path_of(path));
  const auto length = std::bit_cast<std::array<char, length_bytes>>(static_cast<std::uint64_t>(header.size()));
  out.write({length.data(), length.size()});
  out.write(header);
  for (const auto& [name, tensor] : tensors) {
    const Tensor host = stop_gradient(tensor).to(Device());
    out.write(detail::tensor_bytes(host));
  }
  out.commit();
}

TensorFile load_safetensors(const std::string& path) {
  const std::string bytes = detail::read_file(detail::path_of(path));
  try {
    return detail::parse_safetensors(bytes);
  } catch (const Error&) {
    detail::rethrow_with_context(path + " is not a valid safetensors file");
  }
}

}  // namespace oribi
