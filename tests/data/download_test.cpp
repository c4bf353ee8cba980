#include "sources/download.hpp"

#include "helpers.hpp"
#include "loopback_server.hpp"
#include "oribi/detail/files.hpp"
#include "sources/locate.hpp"
#include "sources/sha256.hpp"

namespace oribi::testing {
namespace {

using Paths = std::vector<std::string>;

constexpr const char* digest_of_abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

std::string download_abc(const Paths& mirrors) {
  return detail::download({.name = "abc", .sha256 = digest_of_abc}, mirrors,
                          {.pause = std::chrono::milliseconds(1), .stall_seconds = 1});
}

/// It has no mirror of its own.
detail::PublishedData toy_data(std::vector<detail::RemoteFile> files) {
  return {
      .name = "toy", .mirrors = {}, .files = std::move(files), .is_present = [](const auto& folder, const auto& file) {
        return detail::is_plain_file(folder / file);
      }};
}

TEST_CASE("SHA-256 gives the standard's examples") {
  CHECK(detail::sha256("") == "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
  CHECK(detail::sha256("abc") == digest_of_abc);
  CHECK(detail::sha256("abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq") ==
        "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1");
  CHECK(detail::sha256(std::string(1000000, 'a')) ==
        "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
}

TEST_CASE_FIXTURE(Offline, "a fault that may pass is retried") {
  for (const Reply& fault : {Reply{.status = 503}, Reply{.body = "ab", .bytes_short = 1}, Reply{.body = "abd"}}) {
    const LoopbackServer server(
        [&](const auto&, std::size_t earlier) { return earlier < 2 ? fault : Reply{.body = "abc"}; });
    CHECK(download_abc({server.url()}) == "abc");
    CHECK(server.requests().size() == 3);
  }
}

TEST_CASE_FIXTURE(Offline, "a stalled transfer times out and is retried") {
  const LoopbackServer server([](const auto&, std::size_t earlier) {
    return earlier == 0 ? Reply{.bytes_short = 3, .stalls = true} : Reply{.body = "abc"};
  });
  CHECK(download_abc({server.url()}) == "abc");
  CHECK(server.requests().size() == 2);
}

TEST_CASE_FIXTURE(Offline, "mirrors are tried in turn, and redirects followed") {
  const LoopbackServer server([](const std::string& path, std::size_t) {
    if (path == "/moved/abc") return Reply{.status = 302, .headers = "Location: /here\r\n"};
    return path == "/here" ? Reply{.body = "abc"} : Reply{.status = 404};
  });
  CHECK(download_abc({LoopbackServer::closed_url(), server.url(), server.url() + "moved/"}) == "abc");
  CHECK(server.requests() == Paths{"/abc", "/moved/abc", "/here"});
}

TEST_CASE_FIXTURE(Offline, "a failed download tells each mirror's fault") {
  const LoopbackServer missing([](const auto&, std::size_t) { return Reply{.status = 404}; });
  const LoopbackServer wrong([](const auto&, std::size_t) { return Reply{.body = "abd"}; });
  check_error([&] { download_abc({missing.url(), wrong.url()}); },
              {missing.url() + "abc", "404", wrong.url() + "abc", "wrong checksum", digest_of_abc});
  CHECK(missing.requests().size() == 1);
  CHECK(wrong.requests().size() == 3);
}

TEST_CASE_FIXTURE(Offline, "without a network a data set is unavailable, and nothing is left behind") {
  CHECK_THROWS_AS(datasets::mnist(), datasets::UnavailableError);
  check_error([] { datasets::cifar10(); }, {"cifar-10-binary.tar.gz", "127.0.0.1", "ORIBI_DATA"});
  CHECK(files_under(cache.path()).empty());
}

TEST_CASE_FIXTURE(Offline, "a named directory never downloads") {
  const LoopbackServer server([](const auto&, std::size_t) { return Reply{.status = 404}; });
  const ScopedVariable mirror("ORIBI_DATA_MIRROR", server.url());
  std::filesystem::create_directory(data.path() / "mnist");
  check_error([&] { datasets::mnist({.directory = data / ""}); }, {"missing data file"});
  CHECK(server.requests().empty());
  CHECK_THROWS_AS(datasets::mnist(), datasets::UnavailableError);
  CHECK(server.requests() == Paths{"/mnist/train-images-idx3-ubyte.gz", "/train-images-idx3-ubyte.gz"});
}

TEST_CASE_FIXTURE(Offline, "only whole files reach the cache, and each is downloaded once") {
  const LoopbackServer server([](const std::string& path, std::size_t earlier) {
    if (!path.starts_with("/toy/")) return Reply{.status = 404};
    return path == "/toy/second" && earlier < 5 ? Reply{.body = "ab", .bytes_short = 1} : Reply{.body = "abc"};
  });
  const ScopedVariable mirror("ORIBI_DATA_MIRROR", server.url());
  const detail::PublishedData toy = toy_data({{"first", digest_of_abc}, {"second", digest_of_abc}});
  CHECK_THROWS_AS(detail::locate(toy, {.verbose = false}), datasets::UnavailableError);
  CHECK(files_under(cache.path()) == Paths{"oribi/toy/first"});
  CHECK(detail::read_file(detail::locate(toy, {.verbose = false}) / "second") == "abc");
  detail::locate(toy, {.verbose = false});
  CHECK(server.requests().size() == 6);
}

TEST_CASE_FIXTURE(Offline, "a downloaded archive leaves only the wanted files") {
  const std::string archive = gzipped(tar_file({{"top/", ""}, {"top/readme", "text"}, {"top/a.bin", "first"}}));
  const LoopbackServer server([&](const auto&, std::size_t) { return Reply{.body = archive}; });
  const ScopedVariable mirror("ORIBI_DATA_MIRROR", server.url());
  detail::PublishedData toy = toy_data({{"toy.tar.gz", detail::sha256(archive)}});
  toy.members = {"a.bin"};
  CHECK(detail::read_file(detail::locate(toy, {.verbose = false}) / "a.bin") == "first");
  CHECK(files_under(cache.path()) == Paths{"oribi/toy/a.bin"});
}

}  // namespace
}  // namespace oribi::testing
