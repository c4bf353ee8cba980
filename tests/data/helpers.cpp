#include "helpers.hpp"

#include <zlib.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "loopback_server.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/detail/system.hpp"
#include "views.hpp"

namespace oribi::testing {
namespace {

class FunctionSource final : public DataSource {
 public:
  FunctionSource(std::int64_t size, std::function<Sample(std::int64_t, const ReadContext&)> get)
      : size_(size), get_(std::move(get)) {}
  std::int64_t size() const override { return size_; }
  Sample get(std::int64_t index, const ReadContext& context) const override { return get_(index, context); }

 private:
  std::int64_t size_;
  std::function<Sample(std::int64_t, const ReadContext&)> get_;
};

}  // namespace

Tensor expected_array(const std::string& name, DType dtype) {
  static const Config all = Config::parse(picture_bytes("expected.json"));
  std::vector<double> values;
  for (const Config& value : all[name]["values"].items()) values.push_back(value.as_number());
  Tensor result = empty(all[name]["shape"].as_shape(), dtype);
  result.assign(Tensor(result.shape(), values));
  return result;
}

std::string picture_bytes(const std::string& name) { return detail::read_file(fixture("images/" + name)); }

double largest_difference(const Tensor& a, const Tensor& b) {
  REQUIRE(a.shape() == b.shape());
  const std::vector<double> first = a.values();
  const std::vector<double> second = b.values();
  double largest = 0;
  for (std::size_t i = 0; i < first.size(); ++i) largest = std::max(largest, std::abs(first[i] - second[i]));
  return largest;
}

Dataset numbered(std::int64_t count) {
  std::vector<std::int64_t> tens = detail::index_range(0, count);
  const Tensor x({count, 1}, tens);
  for (std::int64_t& value : tens) value *= 10;
  return Dataset(x, Tensor({count}, tens));
}

Dataset source_of(std::int64_t size, std::function<Sample(std::int64_t, const ReadContext&)> get) {
  return Dataset(std::make_shared<FunctionSource>(size, std::move(get)));
}

Tensor noise_bytes(const Shape& shape, std::uint64_t seed) {
  Random random(seed);
  std::vector<std::uint8_t> values(shape.size());
  for (std::uint8_t& value : values) value = static_cast<std::uint8_t>(random.bits());
  return {shape, values};
}

Tensor read_all(const Dataset& data, const ReadContext& context) {
  const Sample all = detail::empty_batch({.x = data.get(0, context).x}, data.size());
  detail::Loader loader(data);
  loader.request(detail::index_range(0, data.size()), context, all);
  loader.wait();
  return all.x;
}

void put_file(const std::string& path, const std::string& bytes) {
  std::filesystem::create_directories(detail::path_of(path).parent_path());
  detail::write_file(detail::path_of(path), bytes);
}

std::vector<std::string> files_under(const std::filesystem::path& folder) {
  std::vector<std::string> files;
  std::error_code no_folder;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder, no_folder)) {
    if (!entry.is_directory()) files.push_back(entry.path().lexically_relative(folder).generic_string());
  }
  std::ranges::sort(files);
  return files;
}

std::string gzipped(const std::string& bytes) {
  z_stream stream{};
  REQUIRE(deflateInit2(&stream, 1, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY) == Z_OK);
  std::string input = bytes;
  std::string output(deflateBound(&stream, input.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(input.data());
  stream.avail_in = static_cast<uInt>(input.size());
  stream.next_out = reinterpret_cast<Bytef*>(output.data());
  stream.avail_out = static_cast<uInt>(output.size());
  CHECK(deflate(&stream, Z_FINISH) == Z_STREAM_END);
  output.resize(stream.total_out);
  deflateEnd(&stream);
  return output;
}

std::string idx_file(const std::vector<std::uint32_t>& header, const std::string& values) {
  std::string bytes;
  for (const std::uint32_t number : header) {
    for (const unsigned shift : {24U, 16U, 8U, 0U}) bytes += static_cast<char>(number >> shift);
  }
  return bytes + values;
}

std::string tar_file(const std::vector<std::pair<std::string, std::string>>& files) {
  std::string archive;
  for (const auto& [name, contents] : files) {
    std::string header = name;
    header.resize(512);
    std::to_chars(&header[124], &header[135], contents.size(), 8);
    header[156] = name.ends_with('/') ? '5' : '0';
    header.replace(148, 8, 8, ' ');
    int checksum = 0;
    for (const unsigned char byte : header) checksum += byte;
    std::to_chars(&header[148], &header[155], checksum, 8);
    archive += header;
    archive += contents;
    archive.resize((archive.size() + 511) / 512 * 512);
  }
  return archive + std::string(1024, '\0');
}

Offline::Offline() : mirror_variable("ORIBI_DATA_MIRROR", LoopbackServer::closed_url()) {}

}  // namespace oribi::testing
