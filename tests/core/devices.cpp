#include "modules.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/ops.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

std::string stand_in_folder(const char* name) {
  return detail::path_text(detail::binary_directory() / "stand_in" / name);
}

TEST_CASE("a module that is missing or is no library is named") {
  const TemporaryFolder folder;
  const ScopedVariable path("ORIBI_MODULE_PATH", folder.text());
  check_error([] { detail::load_module("absent"); },
              {detail::module_file("absent"), folder.text(), "ORIBI_MODULE_PATH"});
  detail::write_file(folder / detail::module_file("cuda"), std::string(100, 'x'));
  check_error([] { Device("cuda:7"); }, {"cuda:7", "cannot load the module", folder / detail::module_file("cuda")});
}

TEST_CASE("a module of another version, or without that device, is refused" *
          doctest::skip(!std::filesystem::exists(stand_in_folder("other_version") + "/" +
                                                 detail::module_file("cuda")))) {
  const std::string before = settings().device;
  {
    const ScopedVariable path("ORIBI_MODULE_PATH", stand_in_folder("other_version"));
    check_error([] { configure({.device = "cuda:7"}); }, {"cuda:7", "other_version", "another version"});
  }
  const ScopedVariable path(
      "ORIBI_MODULE_PATH",
      stand_in_folder("absent") + std::string(2, detail::path_list_separator) + stand_in_folder("lazy_device"));
  check_error([] { configure({.device = "cuda:7"}); }, {"cuda:7", "the devices here are cpu, cuda:0"});
  CHECK(settings().device == before);
}

TEST_CASE("bad settings are refused and change nothing") {
  for (const char* name : {"gpu", "", "cuda:", "cuda:-1", "cuda:1x", "cuda:99999999999"}) {
    check_error([&] { configure({.device = name, .threads = 3}); }, {"unknown device", name, "cuda:N"});
  }
  check_error([] { configure({.cudnn = "yes", .threads = 3}); }, {"'yes'", "auto, on, off"});
  check_error([] { configure({.precision = "fp8"}); }, {"'fp8'", "tf32"});
  check_error([] { configure({.floatx = DType::int32}); }, {"int32"});
  check_error([] { configure({.threads = -1}); }, {"threads", "-1"});
  check_error([] { configure({.memory_limit = -1}); }, {"memory_limit", "-1"});
  CHECK(settings().threads == 0);
}

TEST_CASE("the description tells the precision that is really in use") {
  const ScopedSettings changed({.precision = "tf32", .deterministic = true});
  CHECK(Device().description().ends_with("fp32 (tf32 needs a GPU), deterministic"));
  CHECK(default_device().description().starts_with(default_device().name() + " ("));
}

TEST_CASE("tensors move to a device and back, and views share their memory there") {
  const Device device = default_device();
  const Tensor host({3, 2}, {1, 2, 3, 4, 5, 6});
  const Tensor there = host.clone().to(device);
  const Tensor copy = there.clone();
  there[1].assign(Tensor({2}, {7, 8}, DType::uint8));
  there.rows(0, 2).assign(there.rows(1, 3));
  check_values(there, {7, 8, 5, 6, 5, 6}, 0);
  CHECK(same_bits(copy, host));
  CHECK((host + there).device() == device);
  CHECK(there.at({0, 1}) == 8);
  CHECK(there.to_string() == "float32(3, 2) [[7, 8], [5, 6], [5, 6]]");
  CHECK(there.rows(1, 1).to(Device()).size() == 0);
}

TEST_CASE("misused tensors say what is wrong") {
  check_error([] { Tensor({2, 2}, {1, 2, 3}); }, {"(2, 2)", "3 were given"});
  check_error([] { Tensor().shape(); }, {"undefined"});
  check_error([] { ones({2}).item(); }, {"(2)"});
  check_error([] { ones({2}).data<double>(); }, {"float32", "float64"});
  check_error([] { ones({2})[2]; }, {"index 2", "(2)"});
  check_error([] { ones({2}).assign(ones({3})); }, {"(3)", "(2)"});
  check_error([] { ones({2, -3}); }, {"(2, -3)"});
  check_error([] { ones({1, 1, 1, 1, 1, 1, 1, 1, 1}); }, {"at most 8 axes"});
}

}  // namespace
}  // namespace oribi::testing
