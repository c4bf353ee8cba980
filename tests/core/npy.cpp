#include "oribi/npy.hpp"

#include <cmath>
#include <limits>

#include "oribi/detail/files.hpp"
#include "oribi/error.hpp"
#include "oribi/random.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

std::string npy_fixture(const std::string& name) { return fixture("npy/" + name + ".npy"); }

std::string npy_bytes(const std::string& header, const std::string& values = "") {
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + values;
}

template <class Stored, class Held>
void check_npy_integers(const std::string& name) {
  CAPTURE(name);
  using Limits = std::numeric_limits<Stored>;
  CHECK(same_bits(load_npy(npy_fixture(name)), Tensor({4}, std::vector<Held>{Limits::min(), 1, 100, Limits::max()})));
}

TEST_CASE("npy: every integer type keeps its extremes, in both byte orders") {
  check_npy_integers<std::int8_t, std::int32_t>("i1");
  check_npy_integers<std::uint8_t, std::uint8_t>("u1");
  for (const std::string order : {"", "_big"}) {
    check_npy_integers<std::int16_t, std::int32_t>("i2" + order);
    check_npy_integers<std::uint16_t, std::int32_t>("u2" + order);
    check_npy_integers<std::int32_t, std::int32_t>("i4" + order);
    check_npy_integers<std::uint32_t, std::int64_t>("u4" + order);
    check_npy_integers<std::int64_t, std::int64_t>("i8" + order);
  }
  CHECK(load_npy(npy_fixture("u8")).data<std::int64_t>()[3] == std::numeric_limits<std::int64_t>::max());
  CHECK(same_bits(load_npy(npy_fixture("bool")), Tensor({4}, {0, 1, 1, 0}, DType::uint8)));
}

TEST_CASE("npy: floats keep subnormal halves, infinity and NaN") {
  for (const std::string name : {"f2", "f2_big", "f4", "f4_big", "f8", "f8_big"}) {
    CAPTURE(name);
    const Tensor read = load_npy(npy_fixture(name));
    CHECK(read.dtype() == (name.starts_with("f8") ? DType::float64 : DType::float32));
    CHECK(read.rows(0, 4).values() == std::vector<double>{-1.5, 0x1p-24, 65504, -HUGE_VAL});
    CHECK(std::isnan(read.at({4})));
  }
}

TEST_CASE("npy: memory orders, versions, scalars and empty arrays") {
  for (const char* name : {"cube", "cube_fortran", "cube_fortran_i2_big", "cube_version_2", "cube_version_3"}) {
    CAPTURE(name);
    const Tensor read = load_npy(npy_fixture(name));
    CHECK(read.shape() == Shape{2, 3, 4});
    CHECK(read.values() == arange(24).values());
  }
  CHECK(same_bits(load_npy(npy_fixture("scalar")), Tensor({}, {2.5}, DType::float64)));
  CHECK(load_npy(npy_fixture("empty")).shape() == Shape{0, 3});
}

TEST_CASE("npy: headers as Python 2 and other writers spell them") {
  for (const char* header : {"{'descr': '|u1', 'fortran_order': False, 'shape': (1L, 2L), }\n",
                             R"({"shape":(1,2,),"fortran_order":True,"descr":"u1"})",
                             "{ 'descr' : '<u1' ,\r\n 'shape' : ( 1 , 2 ) , 'fortran_order' : False }  "}) {
    CAPTURE(header);
    CHECK(same_bits(decode_npy(npy_bytes(header, "\7\3")), Tensor({1, 2}, {7, 3}, DType::uint8)));
  }
}

TEST_CASE("npy: what is written is what NumPy writes") {
  const TemporaryFolder folder;
  for (const char* name : {"cube", "f8", "i4", "i8", "u1", "scalar", "empty"}) {
    CAPTURE(name);
    save_npy(folder / "out.npy", load_npy(npy_fixture(name)).to(default_device()));
    CHECK(detail::read_file(folder / "out.npy") == detail::read_file(npy_fixture(name)));
  }
  check_error([&] { save_npy(folder / "missing/out.npy", zeros({1})); }, {"cannot write", folder / "missing/out.npy"});
}

TEST_CASE("npy: refusals name their cause") {
  const std::vector<std::pair<std::string, std::string>> files{{"refused_object", "pickled"},
                                                               {"refused_record", "records"},
                                                               {"refused_text", "text"},
                                                               {"refused_complex", "'<c8'"},
                                                               {"refused_u8", "9223372036854775808"}};
  for (const auto& file : files) {
    check_error([&] { load_npy(npy_fixture(file.first)); }, {file.first + ".npy", file.second});
  }
  const auto shaped = [](const std::string& shape) {
    return npy_bytes("{'descr': '<f8', 'fortran_order': False, 'shape': " + shape + "}");
  };
  const std::string cube = detail::read_file(npy_fixture("cube"));
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "empty"},
      {"1,2,3\n", "does not start"},
      {"PK\3\4", ".npz"},
      {"\x93NUMPY\4", "truncated"},
      {"\x93NUMPY\4\1", "version is 4.1"},
      {cube.substr(0, cube.size() - 1), "truncated"},
      {cube + cube, "more than one array"},
      {shaped("(1000000, 1000000)"), "takes 8000000000000 bytes"},
      {shaped("(4294967296, 4294967296)"), "too large"},
      {shaped("(99999999999999999999,)"), "whole numbers"},
      {shaped("(-1,)"), "whole numbers"},
      {shaped("(1, 1, 1, 1, 1, 1, 1, 1, 1)"), "at most 8 axes"},
      {shaped("(), 'shape': ()"), "repeated key 'shape'"},
      {npy_bytes("{'descr': '<f8'}"), "lacks"}};
  for (const auto& entry : cases) check_error([&] { decode_npy(entry.first); }, {entry.second});
}

TEST_CASE("npy: a damaged file is refused, or read within its size") {
  Random random(1);
  int refused = 0;
  for (const char* name : {"cube_fortran_i2_big", "cube_version_2", "f2", "scalar", "empty"}) {
    const std::string whole = detail::read_file(npy_fixture(name));
    for (int round = 0; round < 400; ++round) {
      std::string bytes = whole;
      for (std::int64_t edits = random.integer(1, 4); edits > 0; --edits) {
        constexpr std::string_view likely = "0123456789(),'<>fiub L-";
        const auto place = random.integer(0, round % 2 == 0 ? 80 : std::ssize(bytes));
        bytes[place] = round % 3 == 0 ? static_cast<char>(random.bits()) : likely[random.bits() % likely.size()];
      }
      if (round % 7 == 0) bytes.resize(random.integer(0, std::ssize(bytes)));
      try {
        const Tensor read = decode_npy(bytes);
        CHECK(read.byte_size() <= 4 * std::ssize(bytes));
      } catch (const Error&) {
        ++refused;
      }
    }
  }
  CHECK(refused > 1000);
  CHECK(refused < 2000);
}

}  // namespace
}  // namespace oribi::testing
