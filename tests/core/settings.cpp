// What users write in ORIBI_FLAGS and ~/.oribirc. tests/cli/config.cpp checks which of them wins.
#include "device_state.hpp"
#include "oribi/detail/settings_text.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/random.hpp"
#include "settings_sources.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

/// In oribi's own spelling.
std::string meaning_of(const std::vector<detail::UserSetting>& entries) {
  std::vector<std::string> parts;
  Settings values;
  for (const detail::UserSetting& entry : entries) {
    detail::for_each_setting(values, entry.parsed.changes, [&](const char* name, auto& value, const auto& change) {
      if (!change) return;
      value = *change;
      parts.push_back(detail::text(name, '=', detail::setting_value_text(values, name)));
    });
    if (!entry.parsed.remark.empty()) parts.emplace_back("remark");
  }
  return detail::join(parts, ",");
}

std::string as_utf16(const std::string& ascii, bool big_endian) {
  std::string bytes = big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char letter : ascii) bytes += big_endian ? std::string{'\0', letter} : std::string{letter, '\0'};
  return bytes;
}

constexpr const char* theano_file =
    "[global]\ndevice = gpu1\nfloatX = float64\n\n[lib]\ncnmem = 0.8\n[dnn]\nenabled = False\n"
    "[dnn.conv]\nalgo_bwd_data = deterministic\n";

TEST_CASE("ORIBI_FLAGS takes oribi's spellings and Theano's") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"device=cuda,floatX=float32,cudnn=off,deterministic=true,memory_fraction=0.8", ""},
      {"device=opencl0:1,precision=tf32,threads=3,memory_limit=1000", ""},
      {"\" Device = CPU ,, floatx='Float64',\"", "device=cpu,floatX=float64"},
      {"memory_limit=1.5K,memory_limit=2 MiB,memory_limit=0", "memory_limit=1536,memory_limit=2097152,memory_limit=0"},
      {"deterministic=1,deterministic=No,cudnn=true", "deterministic=true,deterministic=false,cudnn=on"},
      {"deterministic=more,deterministic=default", "deterministic=true,deterministic=false"},
      {"device=gpu,device=gpu2,device=cuda0,device=cuda:3", "device=cuda,device=cuda:2,device=cuda:0,device=cuda:3"},
      {"dnn.enabled=True,dnn.enabled=False,dnn.enabled=auto,dnn.enabled=no_check",
       "cudnn=on,cudnn=off,cudnn=auto,cudnn=on"},
      {"lib.cnmem=0,lib.cnmem=.45,lib.cnmem=1", "memory_fraction=1,memory_fraction=0.45,memory_fraction=1"},
      {"lib.cnmem=2,gpuarray.preallocate=-1", "memory_limit=2097152,memory_fraction=1"},
      {"dnn.conv.algo_bwd_filter=deterministic,dnn.conv.algo_bwd_data=time_once",
       "deterministic_backward_filter=true,deterministic_backward_data=false"},
      {"dnn.conv.algo_bwd_data=fft", "deterministic_backward_data=false,remark"},
      {"mode=FAST_RUN,nvcc.fastmath=True", "remark,remark"}};
  for (const auto& [flags, meaning] : cases) {
    CHECK(meaning_of(detail::read_settings_flags(flags)) == (meaning.empty() ? flags : meaning));
  }
}

TEST_CASE("a fault in ORIBI_FLAGS is named, with the nearest key") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"devcie=cpu", "unknown setting 'devcie'; did you mean device?"},
      {"flaotX=float32", "did you mean floatX?"},
      {"memory-fraction=0.5", "did you mean memory_fraction?"},
      {"determinstic=true", "did you mean deterministic?"},
      {"deterministic_backward_filtr=true", "did you mean deterministic_backward_filter?"},
      {"dnn.enable=True", "did you mean dnn.enabled?"},
      {"cnmem=1", "did you mean lib.cnmem?"},
      {"colour=red", "the settings are device, cudnn"},
      {"deterministic", "NAME=VALUE, not 'deterministic'"},
      {"threads=", "threads has no value"},
      {"threads=1.5", "whole number"},
      {"threads=-1", "from 1 to 1024"},
      {"device=cdua", "auto, cpu, cuda"},
      {"device=cpu threads=2", "'cpu threads=2'"},
      {"floatX=float16", "float32, float64"},
      {"cudnn=maybe", "auto, on, off"},
      {"dnn.enabled=maybe", "auto, True, False"},
      {"memory_fraction=80", "at most 1, not 80"},
      {"memory_fraction=0,8", "above 0"},
      {"memory_fraction=nan", "not nan"},
      {"memory_limit=G", "such as 512M"},
      {"lib.cnmem=-1", "lib.cnmem must be"},
      {"lib.cnmem=inf", "lib.cnmem must be"},
      {"dnn.conv.algo_bwd_data=true", "deterministic, none"}};
  for (const auto& fault : cases) {
    check_error([&] { detail::read_settings_flags(fault.first); }, {"ORIBI_FLAGS: ", fault.second});
  }
}

TEST_CASE("a settings file reads the same however it was saved") {
  const std::string untidy =
      "\xEF\xBB\xBF# caf\xC3\xA9\r\n  DEVICE:\t\"gpu1\" ; the second\r\n\r\n[ Global ] # again\r\nfloatX\xC2\xA0= "
      "float64 "
      "\r"
      "lib.cnmem=.8\n[dnn]\n  enabled = off\n  conv.algo_bwd_data = deterministic";
  for (const std::string& bytes :
       {std::string(theano_file), untidy, as_utf16(theano_file, false), as_utf16(theano_file, true)}) {
    CHECK(meaning_of(detail::read_settings_file(bytes, "rc")) ==
          "device=cuda:1,floatX=float64,memory_fraction=0.8,cudnn=off,deterministic_backward_data=true");
  }
  CHECK(detail::read_settings_file("", "rc").empty());
}

TEST_CASE("a fault in a settings file is named with its line") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"\r\n\r\nthreds = 2\r\n", "rc:3: unknown setting 'threds'; did you mean threads?"},
      {"[globl]\ndevice = cpu", "rc:2: unknown setting 'globl.device'; did you mean device, under [global]?"},
      {"[global\n", "rc:1: expected [SECTION]"},
      {"device cpu", "rc:1: expected NAME=VALUE"},
      {"device=cpu;threads=2", "'cpu;threads=2'"},
      {"memory_fraction = 0,8", "such as 0.8, not '0,8'"},
      {as_utf16("threads=2", false).substr(2), "UTF-8"},
      {std::string(70000, '\n'), "at most 64.0 KiB"}};
  for (const auto& fault : cases) check_error([&] { detail::read_settings_file(fault.first, "rc"); }, {fault.second});
}

TEST_CASE("a damaged settings file is read or refused, and what is read can be written as ORIBI_FLAGS") {
  Random random(5);
  const std::string letters = std::string("[]=:.;#\"' \n\r019e-\xFF\xFE") + '\0';
  int accepted = 0;
  for (int round = 0; round < 500; ++round) {
    std::string bytes = theano_file;
    const std::int64_t start = random.integer(0, std::ssize(bytes));
    const std::int64_t count = random.integer(0, 4);
    bytes.replace(start, count, 1, letters[random.integer(0, std::ssize(letters))]);
    std::string meaning;
    try {
      meaning = meaning_of(detail::read_settings_file(bytes, "rc"));
    } catch (const Error& error) {
      CHECK(std::string(error.what()).starts_with("rc:"));
      continue;
    }
    CHECK(meaning_of(detail::read_settings_flags(meaning)) == meaning);
    ++accepted;
  }
  CHECK(accepted > 10);
}

TEST_CASE("memory_fraction limits a GPU, and the smaller of two limits holds") {
  const Device device = default_device();
  check_error([] { configure({.memory_fraction = 0}); }, {"memory_fraction", "above 0"});
  const std::int64_t limit = device.memory().bytes_in_use + (1 << 20);
  const double total = device.is_cpu() ? 1e12 : static_cast<double>(device.state().usage().total_bytes);
  const ScopedSettings shared({.memory_limit = 4 * limit, .memory_fraction = static_cast<double>(limit) / total});
  CHECK_NOTHROW(empty({900000}, DType::uint8, device));
  CHECK_NOTHROW(empty({1100000}, DType::uint8));
  if (!device.is_cpu()) check_error([&] { empty({1100000}, DType::uint8, device); }, {"memory limit"});
  const ScopedSettings smaller({.memory_limit = limit - 500000});
  CHECK_THROWS_AS(empty({900000}, DType::uint8, device), OutOfMemoryError);
}

}  // namespace
}  // namespace oribi::testing
