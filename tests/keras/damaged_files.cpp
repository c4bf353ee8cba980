// Files that are cut short, damaged, oversized, or point outside themselves.
#include <hdf5.h>
#include <zlib.h>

#include "keras/files.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/error.hpp"
#include "oribi/keras.hpp"
#include "oribi/random.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

constexpr const char* kernel_path = "layers/dense/vars/0";

/// A .keras file in which `make` has put something else in place of a kernel.
std::string with_kernel(const std::function<void(hid_t file)>& make) {
  Files files = unzipped(file_of(keras_3, "adagrad.keras"));
  files["model.weights.h5"] = with_hdf5(files["model.weights.h5"], [&](hid_t file) {
    H5Ldelete(file, kernel_path, H5P_DEFAULT);
    make(file);
  });
  return zipped(files);
}

std::string with_kernel_stored(const std::vector<hsize_t>& lengths,
                               const std::function<void(hid_t creation, hid_t space)>& set) {
  return with_kernel([&](hid_t file) {
    const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    const hid_t space = H5Screate_simple(static_cast<int>(lengths.size()), lengths.data(), nullptr);
    set(creation, space);
    REQUIRE(H5Dcreate2(file, kernel_path, H5T_IEEE_F32LE, space, H5P_DEFAULT, creation, H5P_DEFAULT) >= 0);
    H5Pclose(creation);
    H5Sclose(space);
  });
}

void set_chunks(hid_t creation, hsize_t side) {
  const std::vector<hsize_t> chunk{side, side};
  H5Pset_chunk(creation, 2, chunk.data());
}

TEST_CASE("an HDF5 file cannot make oribi read another file") {
  const TemporaryFolder folder;
  const std::string other = folder / "other.h5";
  detail::write_file(other, file_of(keras_3, "adagrad.weights.h5"));
  const auto refused = [](const std::string& file, const char* why) {
    check_error([&] { load(file); }, {kernel_path, why});
  };
  refused(with_kernel([&](hid_t file) {
            H5Lcreate_external(other.c_str(), kernel_path, file, kernel_path, H5P_DEFAULT, H5P_DEFAULT);
          }),
          "external link");
  refused(
      with_kernel([](hid_t file) { H5Lcreate_soft("/optimizer/vars/2", file, kernel_path, H5P_DEFAULT, H5P_DEFAULT); }),
      "soft link");
  refused(with_kernel_stored({3, 3}, [&](hid_t creation, hid_t) { H5Pset_external(creation, other.c_str(), 0, 36); }),
          "external storage");
  refused(with_kernel_stored(
              {3, 3},
              [&](hid_t creation, hid_t space) { H5Pset_virtual(creation, space, other.c_str(), kernel_path, space); }),
          "virtual");
  refused(with_kernel_stored({3, 3},
                             [](hid_t creation, hid_t) {
                               set_chunks(creation, 3);
                               H5Pset_filter(creation, 32000, H5Z_FLAG_OPTIONAL, 0, nullptr);
                             }),
          "filter number 32000");
}

TEST_CASE("huge shapes, deep nesting and bombs are refused before they take memory") {
  const std::string file = file_of(keras_3, "adagrad.keras");
  const auto refused = [](const std::string& bytes, const char* why) { check_error([&] { load(bytes); }, {why}); };
  refused(with_kernel_stored({1000000, 1000000}, [](hid_t, hid_t) {}), "the limit for a file of this size");
  refused(with_kernel([](hid_t h5) { H5Lcreate_hard(h5, "layers", h5, kernel_path, H5P_DEFAULT, H5P_DEFAULT); }),
          "nested beyond");
  refused(with_kernel_stored({2000, 2000}, [](hid_t creation, hid_t) { set_chunks(creation, 1); }), "the chunks of");
  refused(with_kernel([](hid_t h5) {
            const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
            set_chunks(creation, 3);
            H5Pset_deflate(creation, 1);
            const std::vector<hsize_t> lengths{3, 3};
            const std::vector<hsize_t> corner{0, 0};
            const hid_t space = H5Screate_simple(2, lengths.data(), nullptr);
            const hid_t array = H5Dcreate2(h5, kernel_path, H5T_IEEE_F32LE, space, H5P_DEFAULT, creation, H5P_DEFAULT);
            const std::vector<Bytef> zeros(100000);
            std::vector<Bytef> packed(1000);
            uLongf length = packed.size();
            compress(packed.data(), &length, zeros.data(), zeros.size());
            H5Dwrite_chunk(array, H5P_DEFAULT, 0, corner.data(), length, packed.data());
          }),
          "does not have the length that it declares");
  refused(with_config(file, R"("units": 3)", R"("units": 500000000)"), "more values than the file");
  refused(with_config(file, "[null, 3]", "[null, 2000000000, 2000000000, 3]"), "2000000000");
  refused(with_config(file, R"("tanh")", std::string(100000, '[')), "nested beyond");
  refused(with_config(file, R"("tanh")",
                      "[" + replaced(std::string(1100, '.'), ".", replaced(std::string(1000, '.'), ".", "0,")) + "0]"),
          "more than 1000000 values");
  Files files = unzipped(file);
  files["model.weights.h5"] = std::string(std::size_t{70} << 20, '\0');
  refused(zipped(files), "model.weights.h5 would unpack to more than");
  check_error([&] { keras::model_from_json(files["config.json"], {.max_parameters = 19}); }, {"dense_1"});
}

TEST_CASE("a graph that does not hold together is refused") {
  const std::string file = file_of(keras_3, "residual.keras");
  check_error([&] { load(with_config(file, R"(["input_layer", 0, 0]}})", R"(["add", 0, 0]}})")); }, {"its own output"});
  check_error([&] { load(with_config(file, R"(["add", 0, 0])", R"(["absent", 0, 0])")); }, {"'absent'"});
  check_error([&] { load(with_config(file, R"(["add", 0, 0])", R"(["add", 1, 0])")); }, {"no call number 1"});
  check_error([&] { load(with_config(file, R"(["add", 0, 0])", R"(["add", 0, 7])")); }, {"no output number 7"});
  check_error([&] { load(with_kernel([](hid_t) {})); }, {"dense has 2 weights, but the file holds 1"});
  check_error([&] { load(zipped({{"readme.txt", "hello"}})); }, {"without config.json"});
}

TEST_CASE("a file that is cut short is refused, and HDF5's own settings stay as they were") {
  H5E_auto2_t printer_before = nullptr;
  H5Eget_auto2(H5E_DEFAULT, &printer_before, nullptr);
  for (const char* name : {"adagrad.keras", "adagrad.h5"}) {
    const std::string& file = file_of(keras_3, name);
    for (std::size_t length = 9; length < file.size(); length += file.size() / 23) {
      check_error([&] { load(file.substr(0, length)); }, {"cut short"});
    }
  }
  H5E_auto2_t printer = nullptr;
  H5Eget_auto2(H5E_DEFAULT, &printer, nullptr);
  CHECK((printer == printer_before));
}

std::string mutated(std::string bytes, Random& random) {
  for (std::int64_t edits = 1 + random.integer(0, 3); edits > 0; --edits) {
    char& byte = bytes[random.integer(0, std::ssize(bytes))];
    const bool is_digit = byte >= '0' && byte <= '9';
    byte = static_cast<char>(is_digit ? '0' + random.integer(0, 10) : byte ^ (1 << random.integer(0, 8)));
  }
  return bytes;
}

TEST_CASE("a mutated file loads or is refused") {
  const Notices notices;
  Random random(5);
  int refused = 0;
  int loaded = 0;
  const auto attempt = [&](const std::string& bytes) {
    try {
      load(bytes);
      ++loaded;
    } catch (const Error&) {
      ++refused;
    }
  };
  for (const char* version : {keras_3, keras_2}) {
    const std::string& whole = file_of(version, "nested_pair.keras");
    const std::vector<Tensor> weights = load(whole).get_weights();
    for (int round = 0; round < 100; ++round) {
      Files files = unzipped(whole);
      files["config.json"] = mutated(files["config.json"], random);
      attempt(zipped(files));
      attempt(mutated(file_of(version, "nested_pair.h5"), random));
      try {
        const std::vector<Tensor> found = load(mutated(whole, random)).get_weights();
        CHECK(same_bits(found, weights));  // The archive has checksums.
      } catch (const Error&) {
        ++refused;
      }
    }
  }
  CHECK(refused > 100);
  CHECK(loaded > 100);
}

}  // namespace
}  // namespace oribi::testing
