#include <exception>

#include "fuzz/readers.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

void check_mutations(const Reader& reader, int trials) {
  const std::vector<std::string> seeds = reader.seeds();
  REQUIRE(!seeds.empty());
  for (std::size_t i = 0; i < seeds.size(); i += 1 + (seeds.size() / 20)) {
    CHECK_NOTHROW_MESSAGE(reader.read(seeds[i]), "seed ", i);
  }
  int accepted = 0;
  for (int trial = 0; trial < trials; ++trial) {
    Random random(trial);
    const std::string& seed = seeds[trial % seeds.size()];
    std::string bytes = random.uniform() < 0.8 ? mutated_json(seed, random) : "";
    if (bytes.empty()) bytes = mutated_bytes(seed, random);
    try {
      accepted += accepts(reader, bytes) ? 1 : 0;
    } catch (const std::exception& finding) {
      FAIL_CHECK("trial ", trial, ": ", std::string(finding.what()));
    }
  }
  CHECK((accepted > 0 && accepted < trials));
}

TEST_CASE("each reader reads a mutated file or refuses it") {
  const ScopedSettings limited({.memory_limit = fuzz_memory_limit});
  const Notices quiet;
  for (const auto& [readers, trials] :
       {std::pair(data_readers(), 2000), std::pair(text_readers(), 2000), std::pair(model_readers(), 300)}) {
    for (const Reader& reader : readers) {
      SUBCASE(reader.name.c_str()) { check_mutations(reader, trials); }
    }
  }
}

}  // namespace
}  // namespace oribi::testing
