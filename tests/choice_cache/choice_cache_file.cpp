#include "choice_cache.hpp"
#include "oribi/detail/files.hpp"
#include "support/testing.hpp"

namespace oribi::testing {

using cuda::ChoiceCache;

TEST_CASE("another process finds the newest choice for a key, and none for other keys") {
  const TemporaryFolder folder;
  ChoiceCache first(folder.path() / "new folder" / "choices.txt");
  first.store("card A 3x3", 2);
  first.store("card A 5x5", -1);
  first.store("card A 3x3", 4);
  ChoiceCache second(folder.path() / "new folder" / "choices.txt");
  CHECK(second.find("card A 3x3") == 4);
  CHECK(second.find("card A 5x5") == -1);
  CHECK_FALSE(second.find("card B 3x3"));
}

TEST_CASE("damage to a line loses that choice alone, and never gives a wrong one") {
  const TemporaryFolder folder;
  const std::filesystem::path path = folder.path() / "choices.txt";
  ChoiceCache(path).store("key", 3);
  const std::string whole = detail::read_file(path);
  for (std::size_t place = 1; place < whole.size(); ++place) {
    std::string changed = whole;
    changed[place] = changed[place] == '1' ? '2' : '1';
    for (const std::string& damaged : {changed, whole.substr(0, place)}) {
      detail::write_file(path, damaged);
      ChoiceCache(path).store("later", 1);
      ChoiceCache cache(path);
      CHECK_FALSE(cache.find("key"));
      CHECK(cache.find("later") == 1);
    }
  }
}

TEST_CASE("without a file to write, choices last for the process") {
  const TemporaryFolder folder;
  for (const std::filesystem::path& path : {std::filesystem::path(), folder.path()}) {
    ChoiceCache cache(path);
    CHECK_FALSE(cache.find("key"));
    cache.store("key", 1);
    CHECK(cache.find("key") == 1);
  }
}

}  // namespace oribi::testing
