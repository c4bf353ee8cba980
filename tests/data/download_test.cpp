#include "sources/download.hpp"

#include <chrono>
#include <optional>

#include "helpers.hpp"
#include "libarchive.hpp"
#include "loopback_server.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/detail/interruption.hpp"
#include "oribi/detail/text.hpp"
#include "sources/http/proxy.hpp"
#include "sources/locate.hpp"
#include "sources/sha256.hpp"

namespace oribi::testing {
namespace {

using Paths = std::vector<std::string>;

constexpr const char* digest_of_abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

std::string download_abc(const Paths& mirrors) {
  return detail::download({.name = "abc", .sha256 = digest_of_abc}, mirrors,
                          {.pause = std::chrono::milliseconds(1), .timeout_seconds = 1});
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

TEST_CASE_FIXTURE(Offline, "a server that does not answer in time is tried again") {
  const LoopbackServer server([](const auto&, std::size_t earlier) {
    return Reply{.body = "abc", .stalls = earlier == 0, .is_silent = earlier == 0};
  });
  CHECK(download_abc({server.url()}) == "abc");
}

TEST_CASE_FIXTURE(Offline, "a cut transfer goes on where it ended, for as long as it gains") {
  const std::string whole = "0123456789";
  Paths ranges;
  std::optional<LoopbackServer> server;
  server.emplace([&](const auto&, std::size_t earlier) {
    const std::string& range = ranges.emplace_back(server->header("Range"));
    if (earlier % 2 == 1) return Reply{.status = 503, .body = "busy"};
    const std::size_t start = range.empty() ? 0 : std::stoul(range.substr(6));
    return Reply{.status = start == 0 ? 200 : 206,
                 .body = whole.substr(start, 2),
                 .headers = start == 0 ? "" : detail::text("Content-Range: bytes ", start, "-9/10\r\n"),
                 .bytes_short = 8 - start};
  });
  CHECK(detail::download({"digits", detail::sha256(whole)}, {server->url()}, {.pause = {}}) == whole);
  server.reset();
  CHECK(ranges ==
        Paths{"", "bytes=2-", "bytes=2-", "bytes=4-", "bytes=4-", "bytes=6-", "bytes=6-", "bytes=8-", "bytes=8-"});
}

TEST_CASE_FIXTURE(Offline, "a transfer that cannot go on starts again") {
  for (const Reply& second : {Reply{.body = "abc"}, Reply{.status = 416}, Reply{.status = 206, .body = "abc"}}) {
    const LoopbackServer server([&](const auto&, std::size_t earlier) {
      if (earlier == 0) return Reply{.body = "a", .bytes_short = 2};
      return earlier == 1 ? second : Reply{.body = "abc"};
    });
    CHECK(download_abc({server.url()}) == "abc");
    CHECK(server.requests().size() == (second.status == 200 ? 2 : 3));
  }
}

TEST_CASE_FIXTURE(Offline, "a mirror whose wrong file keeps growing is given up") {
  const LoopbackServer server(
      [](const auto&, std::size_t earlier) { return Reply{.body = std::string(earlier + 1, 'x')}; });
  check_error([&] { download_abc({server.url()}); }, {"wrong checksum"});
  CHECK(server.requests().size() == 3);
}

TEST_CASE_FIXTURE(Offline, "a download can be interrupted while it waits" * doctest::skip(on_windows)) {
  static std::atomic<bool> was_asked;
  const LoopbackServer server([](const auto&, std::size_t) {
    was_asked = true;
    return Reply{.stalls = true, .is_silent = true};
  });
  const detail::InterruptionScope scope([] {
    if (was_asked) detail::fail("interrupted");
  });
  check_error([&] { detail::download({"abc", digest_of_abc}, {server.url()}, {.attempts = 1}); }, {"interrupted"});
}

TEST_CASE("a proxy's address is taken apart") {
  const auto parts = [](const char* address) {
    const detail::Proxy proxy = detail::parse_proxy(address);
    return Paths{proxy.host_and_port, proxy.user, proxy.password};
  };
  CHECK(parts("") == Paths{"", "", ""});
  CHECK(parts("proxy:3128") == Paths{"proxy:3128", "", ""});
  CHECK(parts("HTTP://me@[::1]:8080/") == Paths{"[::1]:8080", "me", ""});
  CHECK(parts("http://firm%5Cme:a%40b:c@d%zz%4@proxy:80/") == Paths{"proxy:80", "firm\\me", "a@b:c@d%zz%4"});
}

TEST_CASE_FIXTURE(Offline, "a proxy gets the login in its address") {
  std::optional<LoopbackServer> proxy;
  proxy.emplace([&](const auto&, std::size_t) {
    if (proxy->header("Proxy-Authorization") == "Basic bWU6YUBi") return Reply{.body = "abc"};  // me:a@b
    return Reply{.status = 407, .headers = "Proxy-Authenticate: Basic realm=\"test\"\r\n"};
  });
  const ScopedVariable address("http_proxy", "http://me:a%40b@" + proxy->url().substr(7));
  const ScopedVariable exceptions("no_proxy", "none");
  CHECK(download_abc({LoopbackServer::closed_url()}) == "abc");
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
  if (!can_read_tar()) return;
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
