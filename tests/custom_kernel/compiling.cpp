// What happens to a user's kernel before it reaches a device.
#include <atomic>
#include <bit>
#include <chrono>
#include <iostream>
#include <limits>
#include <optional>

#include "libraries/nvrtc.hpp"
#include "oribi/backend/custom_kernel.hpp"
#include "oribi/backend/ops.hpp"
#include "oribi/detail/files.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

using Names = std::vector<std::string>;
using Number = backend::CustomLaunch::Number;

/// For a launch with a float32 input, an int32 output and one scalar.
backend::ScalarArgument match(const Names& parameters, Number kind, std::int64_t bits) {
  const backend::CustomSource source{.name = "k"};
  const backend::BufferView input;
  const backend::BufferView output{.type = backend::Type::int32};
  const backend::CustomLaunch launch{.source = &source, .kinds = {kind}, .scalars = {bits}};
  const backend::Node node{backend::Op::custom_kernel, "", {&input, 1}, {&output, 1}, backend::Attributes::of(launch)};
  return backend::match_parameters(node, parameters).at(0);
}

void check_failure(const std::function<void()>& action, const std::string& fragment) {
  try {
    action();
    FAIL_CHECK("no error; expected one with '", fragment, "'");
  } catch (const std::exception& error) {
    CHECK_MESSAGE(std::string(error.what()).find(fragment) != std::string::npos, std::string(error.what()));
  }
}

std::filesystem::path only_file(const std::filesystem::path& folder) {
  const std::vector<std::filesystem::path> files(std::filesystem::directory_iterator(folder), {});
  REQUIRE(files.size() == 1);
  return files.front();
}

TEST_CASE("tensors must fit their parameters") {
  const auto attempt = [](const Names& parameters) { match(parameters, Number::integer, 1); };
  CHECK_NOTHROW(attempt({"const float4*", "uint*", "int"}));
  const std::vector<std::pair<Names, std::string>> refusals{
      {{"const float*", "int*"}, "2 parameters, but is launched with 1 input, then 1 output, then 1 scalar"},
      {{"float*", "int*", "int"}, "parameter 1 of kernel 'k' gets an input, so it must point to const"},
      {{"const float*", "const int*", "int"}, "parameter 2 of kernel 'k' is const"},
      {{"const double*", "int*", "int"}, "points to float64, but gets a tensor of float32"},
      {{"const float*", "float*", "int"}, "points to float32, but gets a tensor of int32"},
      {{"const float*", "int", "int"}, "is not a pointer"},
      {{"const float*", "int*", "int*"}, "parameter 3 of kernel 'k' is a pointer"},
      {{"const float*", "int*", "float2"}, "no scalar converts"}};
  for (const auto& refusal : refusals) check_failure([&] { attempt(refusal.first); }, refusal.second);
}

TEST_CASE("a scalar is converted to its parameter's type, if that holds it") {
  const auto as = [](const std::string& type, Number kind, std::int64_t bits) {
    return match({"const float*", "int*", type}, kind, bits);
  };
  struct Range {
    std::string type;
    std::size_t size;
    std::int64_t least, most;
  };
  for (const Range& range : {Range{"bool", 1, 0, 1}, Range{"char", 1, -128, 127}, Range{"ushort", 2, 0, 65535},
                             Range{"int", 4, -2147483648, 2147483647}, Range{"uint", 4, 0, 4294967295}}) {
    for (const std::int64_t value : {range.least, range.most}) {
      CHECK(as(range.type, Number::integer, value).bits == value);
      CHECK(as(range.type, Number::integer, value).size == range.size);
    }
    for (const std::int64_t value : {range.least - 1, range.most + 1}) {
      check_failure([&] { as(range.type, Number::integer, value); }, "cannot hold " + std::to_string(value));
    }
  }
  CHECK(as("ulong", Number::unsigned_integer, -1).bits == -1);
  CHECK(as("long", Number::integer, std::numeric_limits<std::int64_t>::min()).size == 8);
  check_failure([&] { as("long", Number::unsigned_integer, -1); }, "18446744073709551615");
  const auto half = std::bit_cast<std::int64_t>(0.5);
  check_failure([&] { as("int", Number::real, half); }, "floating-point");
  CHECK(as("float", Number::real, half).bits == 0x3F000000);
  CHECK(as("double", Number::real, half).bits == half);
  CHECK(as("double", Number::integer, -2).bits == std::bit_cast<std::int64_t>(-2.0));
}

TEST_CASE("the cache of compiled code ignores a damaged file and a folder that it cannot write") {
  const TemporaryFolder folder;
  const backend::CompileCache cache(folder.path() / "new");
  const std::string code("code\n\0\xFF", 7);
  CHECK(!cache.find("a\nkey"));
  cache.store("a\nkey", code);
  CHECK(backend::CompileCache(folder.path() / "new").find("a\nkey") == code);
  CHECK(!cache.find("a\nkez"));

  const std::filesystem::path file = only_file(folder.path() / "new");
  const std::string whole = detail::read_file(file);
  for (std::size_t i = 0; i < whole.size(); ++i) {
    std::string changed = whole;
    changed[i] ^= 1;
    for (const std::string& damaged : {changed, whole.substr(0, i)}) {
      std::filesystem::remove(file);
      detail::append_file(file, damaged);
      CHECK(!cache.find("a\nkey"));
    }
  }
  cache.store("a\nkey", code);
  CHECK(cache.find("a\nkey") == code);

  for (const backend::CompileCache& useless : {backend::CompileCache(file / "below"), backend::CompileCache({})}) {
    useless.store("key", code);
    CHECK(!useless.find("key"));
  }
}

TEST_CASE("the cache of compiled code stays near its size, and keeps what is in use") {
  const TemporaryFolder folder;
  constexpr std::uintmax_t most_bytes = 1U << 20U;
  const backend::CompileCache cache(folder.path(), most_bytes);
  const std::string code(most_bytes / 12, 'c');  // Large enough that each store looks at the folder.
  cache.store("in use", code);
  for (int i = 0; i < 40; ++i) {
    std::uintmax_t total = 0;
    for (const auto& file : std::filesystem::directory_iterator(folder.path())) {
      total += file.file_size();
      std::filesystem::last_write_time(file, file.last_write_time() - std::chrono::minutes(1));
    }
    CHECK(total <= most_bytes);
    CHECK(cache.find("in use") == code);
    cache.store(std::to_string(i), code);
  }
  CHECK(!cache.find("0"));
  CHECK(cache.find("39") == code);
}

TEST_CASE("caches that fill one folder at once find whole entries") {
  const TemporaryFolder folder;
  std::atomic<int> wrong = 0;
  backend::compile_in_parallel(200, 4, [&](std::size_t turn) {
    const backend::CompileCache cache(folder.path());
    const std::string key = std::to_string(turn % 3);
    const std::string code(50000, key[0]);
    cache.store(key, code);
    wrong += cache.find(key) == code ? 0 : 1;
  });
  CHECK(wrong == 0);
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 3);
}

TEST_CASE("NVRTC gives a kernel's code and parameters, or the compiler's messages") {
  std::optional<cuda::Nvrtc> nvrtc;
  try {
    nvrtc.emplace(backend::SharedLibrary({"libnvrtc.so.13", "/usr/local/cuda/lib64/libnvrtc.so.13"}));
  } catch (const std::runtime_error&) {
    std::cout << "SKIPPED: compiling CUDA source needs NVRTC\n";
    return;
  }
  const TemporaryFolder folder;
  const backend::CompileCache cache(folder.path());
  const std::string source = R"(#define T float
    extern "C" __global__ void plain(const T* __restrict__ a, float4* const b, size_t c, bool d, const short e) {}
    namespace mine { template <class F> __global__ void generic(const F*, unsigned char*, F, float2) {} })";
  const cuda::CompiledKernel plain = nvrtc->compile("plain", source, 86, cache);
  CHECK(plain.symbol == "plain");
  CHECK(plain.parameters == Names{"const float*", "void*", "ulong", "bool", "short"});
  CHECK(plain.code.substr(1, 3) == "ELF");
  CHECK(!plain.was_cached);

  const cuda::CompiledKernel again = nvrtc->compile("plain", source, 86, cache);
  CHECK((again.was_cached && again.code == plain.code && again.parameters == plain.parameters));
  detail::append_file(only_file(folder.path()), "damage");
  CHECK(!nvrtc->compile("plain", source, 86, cache).was_cached);

  const cuda::CompiledKernel generic = nvrtc->compile("mine::generic<double>", source, 999, cache);
  CHECK(generic.parameters == Names{"const double*", "uchar*", "double", "void"});
  CHECK(generic.code.find(".entry " + generic.symbol) != std::string::npos);

  check_failure([&] { nvrtc->compile("k", "\n__global__ void k() { oops; }", 86, cache); }, "source(2): error");
  check_failure([&] { nvrtc->compile("plane", source, 86, cache); }, "'plane' is no __global__ function");
  check_failure([&] { nvrtc->compile("plain", source, 52, cache); }, "compute capability 5.2");
}

}  // namespace
}  // namespace oribi::testing
