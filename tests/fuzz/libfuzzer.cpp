// What libFuzzer calls. `oribi_fuzz --reader=NAME FOLDER` puts that reader's seeds into the folder, and fuzzes it.
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <iostream>
#include <span>

#include "fuzz/readers.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/error.hpp"
#include "oribi/settings.hpp"

namespace {

oribi::testing::Reader chosen_reader;
/// libFuzzer's own limit goes by the clock, which on a busy machine says little of the work done.
double cpu_seconds = 0;

}  // namespace

extern "C" {

/// Weak, since this file is also compiled where there is no libFuzzer.
[[gnu::weak]] std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  oribi::configure({.device = "cpu", .threads = 1, .memory_limit = oribi::testing::fuzz_memory_limit});
  oribi::set_notice_handler([](const std::string& /*line*/) {});
  const std::span words(*arguments, *count);
  const std::vector<oribi::testing::Reader> readers = oribi::testing::all_readers();
  for (const std::string_view word : words) {
    if (word.starts_with("--cpu-seconds=")) cpu_seconds = std::stod(std::string(word.substr(word.find('=') + 1)));
    for (const oribi::testing::Reader& reader : readers) {
      if (word == "--reader=" + reader.name) chosen_reader = reader;
      if (word == "--list") std::cout << reader.name << "\n";
    }
    if (word == "--list") std::exit(0);
  }
  if (chosen_reader.read == nullptr) {
    std::cerr << "--reader= must name one of the readers that --list shows\n";
    std::exit(2);
  }
  if (const std::filesystem::path folder = words.back(); std::filesystem::is_directory(folder)) {
    int number = 0;
    for (const std::string& seed : chosen_reader.seeds()) {
      oribi::detail::write_file(folder / ("seed" + std::to_string(++number)), seed);
    }
  }
  return 0;
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  oribi::testing::accepts(chosen_reader, {reinterpret_cast<const char*>(data), size});
  if (cpu_seconds > 0 && static_cast<double>(std::clock()) > cpu_seconds * CLOCKS_PER_SEC) {
    std::cerr << "no finding in " << cpu_seconds << " seconds of CPU time\n";
    cpu_seconds = 0;
    std::raise(SIGUSR1);  // Asks libFuzzer to end as it does at its own limit.
  }
  return 0;
}

/// Changing bytes seldom leaves JSON valid, and hardly ever makes a number extreme.
std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
  oribi::Random random(seed);
  auto* const text = reinterpret_cast<char*>(data);
  const std::string changed = random.uniform() < 0.8 ? oribi::testing::mutated_json({text, size}, random) : "";
  return changed.empty() || changed.size() > most ? LLVMFuzzerMutate(data, size, most) : changed.copy(text, most);
}

}  // extern "C"
