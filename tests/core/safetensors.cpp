#include "oribi/safetensors.hpp"

#include <array>
#include <bit>
#include <fstream>

#include "oribi/detail/files.hpp"
#include "oribi/error.hpp"
#include "oribi/ops.hpp"
#include "oribi/random.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

TensorFile every_kind_of_tensor() {
  TensorFile file{.metadata = {{"note", "a \"quoted\"\nline, 猫"}}};
  for (const DType dtype : {DType::float32, DType::float64, DType::int32, DType::int64, DType::uint8}) {
    file.tensors[to_string(dtype)] = reshape(arange(7, dtype, default_device()).rows(1, 7), {2, 3});
  }
  file.tensors["scalar"] = full({}, 2.5);
  file.tensors["leer/ä"] = zeros({0, 3});
  return file;
}

TensorFile load_bytes(const TemporaryFolder& folder, const std::string& bytes) {
  std::ofstream(folder.path() / "bytes.safetensors", std::ios::binary) << bytes;
  return load_safetensors(folder / "bytes.safetensors");
}

std::string with_header(const std::string& header, std::size_t data_bytes) {
  const auto length = std::bit_cast<std::array<char, 8>>(std::uint64_t{header.size()});
  return std::string(length.begin(), length.end()) + header + std::string(data_bytes, '\0');
}

TEST_CASE("tensors of every type come back from a safetensors file") {
  const TemporaryFolder folder;
  const TensorFile saved = every_kind_of_tensor();
  save_safetensors(folder / "größe 1.safetensors", saved);
  const TensorFile loaded = load_safetensors(folder / "größe 1.safetensors");
  CHECK(loaded.metadata == saved.metadata);
  REQUIRE(loaded.tensors.size() == saved.tensors.size());
  for (const auto& [name, tensor] : saved.tensors) CHECK(same_bits(loaded.tensors.at(name), tensor));
}

// tests/fixtures/models/check.py has Python's library read that file.
TEST_CASE("a file is written byte for byte as the one that other programs are known to read") {
  const TemporaryFolder folder;
  const std::string known = fixture("models/version_2_interrupted.safetensors");
  save_safetensors(folder / "copy.safetensors", load_safetensors(known));
  CHECK((detail::read_file(folder / "copy.safetensors") == detail::read_file(known)));
}

TEST_CASE("a safetensors file that lies about its contents is refused with the cause") {
  const TemporaryFolder folder;
  const auto refused = [&](const std::string& bytes, const std::string& cause) {
    check_error([&] { load_bytes(folder, bytes); }, {cause, "bytes.safetensors"});
  };
  const auto entry = [](const std::string& name, const std::string& shape, const std::string& offsets) {
    return '"' + name + R"(":{"dtype":"F32","shape":[)" + shape + R"(],"data_offsets":[)" + offsets + "]}";
  };
  refused("", "only 0 bytes");
  refused("<html>Not Found</html>", "does not start with");
  refused("PK\3\4 a Keras archive", "Keras");
  refused("version https://git-lfs.github.com/spec/v1", "Git LFS");
  refused(std::string(8, '\xFF') + "{}", "truncated");
  refused(with_header("{" + entry("a", "2", "0,8") + "}", 7), "truncated");
  refused(with_header("{" + entry("a", "2", "0,8") + "}", 9), "9 follow");
  refused(with_header("{" + entry("a", "3", "0,8") + "}", 8), "takes 12 bytes");
  refused(with_header("{" + entry("a", "-2", "0,8") + "}", 8), "negative");
  refused(with_header("{" + entry("a", "1000000000000", "0,4000000000000") + "}", 8), "truncated");
  refused(with_header("{" + entry("a", "4294967296,4294967296", "0,0") + "}", 0), "too large");
  refused(with_header("{" + entry("a", "2", "0,8") + "," + entry("b", "1", "4,8") + "}", 8), "starts at byte 4");
  refused(with_header("{" + entry("a", "1", "0,4") + "," + entry("a", "1", "4,8") + "}", 8), "twice");
  refused(with_header(R"({"a":{"dtype":"BF16","shape":[1],"data_offsets":[0,2]}})", 2), "'BF16'");
  check_error([&] { load_safetensors(folder / "absent"); }, {"absent", "No such file"});
  check_error([&] { load_safetensors(folder.text()); }, {"directory"});
}

TEST_CASE("a mutated safetensors file loads or gives an error") {
  const TemporaryFolder folder;
  save_safetensors(folder / "good.safetensors", every_kind_of_tensor());
  const std::string good = detail::read_file(folder / "good.safetensors");
  const std::string alphabet = "0123456789-.e,:[]{}\" \\nFIU\x80\xFF";
  Random random(6);
  int loaded = 0;
  for (int round = 0; round < 1500; ++round) {
    std::string bytes = good;
    for (auto edits = random.integer(1, 3); edits > 0; --edits) {
      bytes[random.integer(0, std::ssize(bytes))] = alphabet[random.integer(0, std::ssize(alphabet))];
    }
    if (round % 10 == 0) bytes.resize(random.integer(0, std::ssize(bytes)));
    try {
      std::int64_t total = 0;
      for (const auto& [name, tensor] : load_bytes(folder, bytes).tensors) total += tensor.byte_size();
      CHECK(total < std::ssize(bytes));
      ++loaded;
    } catch (const Error& error) {
      CHECK(std::string(error.what()).find("bytes.safetensors") != std::string::npos);
    }
  }
  CHECK((loaded > 50 && loaded < 1000));
}

}  // namespace
}  // namespace oribi::testing
