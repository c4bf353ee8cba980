// gzip and tar.
#include <map>

#include "helpers.hpp"
#include "libarchive.hpp"
#include "sources/gzip.hpp"
#include "support/libraries.hpp"

namespace oribi::testing {
namespace {

using TarFiles = std::map<std::string, std::string>;

TarFiles tar_contents(const std::string& archive) {
  TarFiles files;
  detail::for_each_tar_file(archive, [&](const std::string& path, const std::string& bytes) { files[path] = bytes; });
  return files;
}

TEST_CASE("gzip gives back any size and ratio, in one member or several, and refuses every cut") {
  Random random(1);
  for (const std::int64_t letters : {1, 3, 256}) {
    for (const std::size_t size : {0, 1, 20, 777, 100000}) {
      std::string plain(size, '\0');
      for (char& byte : plain) byte = static_cast<char>(random.integer(0, letters));
      const std::string packed = gzipped(plain);
      CHECK(detail::gunzip(packed) == plain);
      CHECK(detail::gunzip(packed + std::string(9, '\0')) == plain);
      CHECK(detail::gunzip(detail::text(packed, gzipped(""), packed)) == plain + plain);
      for (std::size_t cut = 2; cut < packed.size(); cut += 1 + (packed.size() / 30)) {
        check_error([&] { detail::gunzip(packed.substr(0, cut)); }, {"truncated"});
      }
    }
  }
}

TEST_CASE("a tar archive gives its plain files, unless it is cut or damaged") {
  if (!can_read_tar()) return;
  const std::string archive = tar_file({{"top/", ""}, {"top/a", std::string(600, 'a')}, {"top/none", ""}, {"b", "b"}});
  const TarFiles files{{"top/a", std::string(600, 'a')}, {"top/none", ""}, {"b", "b"}};
  CHECK(tar_contents(archive) == files);
  CHECK(tar_contents(gzipped(archive)) == files);
  CHECK(tar_contents(archive.substr(0, archive.size() - 512)) == files);
  for (std::size_t cut = 512; cut < archive.size() - 512; cut += 128) {
    check_error([&] { tar_contents(archive.substr(0, cut)); }, {"truncated"});
  }
  check_error([&] { tar_contents(std::string(archive).replace(512, 1, "T")); }, {"damaged"});
  check_error([&] { tar_contents(std::string(2000, 'x')); }, {"not a tar archive"});
  std::string wrong_sum = gzipped(archive);
  ++wrong_sum[wrong_sum.size() - 6];
  check_error([&] { tar_contents(wrong_sum); }, {"damaged"});
}

TEST_CASE("a missing library is named with its fix") {
  const auto load = [] { detail::needed_library({"oribi-no-such-library"}, "unpack", "install it"); };
  CHECK_THROWS_AS(load(), datasets::UnavailableError);
  check_error(load, {"cannot unpack", "oribi-no-such-library", "install it"});
}

}  // namespace
}  // namespace oribi::testing
