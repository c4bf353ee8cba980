// Folders of texts, the IMDB reviews and the fortune files.
#include "helpers.hpp"
#include "libarchive.hpp"
#include "loopback_server.hpp"
#include "oribi/detail/text.hpp"
#include "sources/sha256.hpp"
#include "text/labelled_texts.hpp"

namespace oribi::testing {
namespace {

using Lines = std::vector<std::string>;

/// Such as "pos:Fine", for each sample.
Lines labelled_lines(const Dataset& data) {
  Lines lines;
  for (const Sample& sample : data) {
    lines.push_back(data.class_names().at(*sample.y.data<std::int32_t>()) + ":" + *sample.x.data<std::string>());
  }
  return lines;
}

std::vector<std::pair<std::string, std::string>> mock_reviews() {
  return {{"aclImdb/README", "no review"},
          {"aclImdb/test/pos/0_9.txt", "Fine"},
          {"aclImdb/test/neg/0_1.txt", "Dull"},
          {"aclImdb/train/urls_pos.txt", "no review"},
          {"aclImdb/train/unsup/0_0.txt", "no label"},
          {"aclImdb/train/pos/1_8.txt", "Good"},
          {"aclImdb/train/pos/._0_7.txt", "no review"},
          {"aclImdb/train/pos/0_7.txt", "Great.<br /><br />Go!"},
          {"aclImdb/train/neg/0_2.txt", "Bad"},
          {"aclImdb/train/neg/1_3.txt", "Worse"}};
}

void check_mock_reviews(const datasets::Splits& splits) {
  CHECK(labelled_lines(splits.train) == Lines{"neg:Bad", "pos:Great.\n\nGo!", "neg:Worse", "pos:Good"});
  CHECK(labelled_lines(splits.test) == Lines{"neg:Dull", "pos:Fine"});
  CHECK(splits.train.name() == "imdb");
}

TEST_CASE("text_folder: classes in Keras's order, and files in any encoding") {
  const TemporaryFolder folder;
  put_file(folder / "b/1.txt",
           "\xEF\xBB\xBF"
           "caf\xC3\xA9\r\nau lait");
  put_file(folder / "b/deep/2.TXT", "caf\xE9\rau lait");
  put_file(folder / "C/1.txt", std::string("\xFF\xFE\xE9\0\r\0\n\0", 8));
  put_file(folder / "C/2.txt", "");
  for (const char* stray : {"C/.hidden.txt", "C/photo.jpg", ".git/a.txt", "README.txt"}) put_file(folder / stray, "no");
  const Notices notices;
  const std::string coffee = "b:caf\xC3\xA9\nau lait";
  CHECK(labelled_lines(datasets::text_folder(folder / "")) == Lines{"C:\xC3\xA9\n", coffee, "C:", coffee});
  CHECK(notices.text().find("1 of 4 texts are not UTF-8") != std::string::npos);
  CHECK(labelled_lines(datasets::text_folder(folder / "", {.class_names = {"b", "C"}, .limit = 1})) == Lines{coffee});

  check_error([&] { datasets::text_folder(folder / "none"); }, {"no folder"});
  check_error([&] { datasets::text_folder(folder / "C"); }, {"no class folders"});
  put_file(folder / "C/binary.txt", std::string("a\0b", 3));
  check_error([&] { datasets::text_folder(folder / ""); }, {"binary.txt", "zero bytes"});
}

TEST_CASE("text_folder: every file is used or named") {
  const TemporaryFolder folder;
  for (const char* name :
       {"a/1.md", "a/2.EML", "a/51121", "a/6.7c53336b", "a/1.md~", "a/1.ann", "a/README.md", "loose.txt"}) {
    put_file(folder / name, name);
  }
  put_file(folder / "a/core", std::string("\0\1", 2));
  put_file(folder / "b/Thumbs.db", "");
  const Notices notices;
  CHECK(labelled_lines(datasets::text_folder(folder / "")) ==
        Lines{"a:a/1.md", "a:a/2.EML", "a:a/51121", "a:a/6.7c53336b"});
  for (const char* told : {"left out (4)", "1.md~", "1.ann", "README.md", "core", "loose.txt", "no samples (1): b"}) {
    CHECK_MESSAGE(notices.text().find(told) != std::string::npos, std::string(told));
  }
}

TEST_CASE("text_folder: folders that spell one name are one class") {
  const TemporaryFolder folder;
  for (const char* name : {"caf\u00E9/1.txt", "cafe\u0301/2.txt", "1.0/3.txt", "1/4.txt", "01/5.txt"})
    put_file(folder / name, "x");
  const Notices notices;
  const Dataset data = datasets::text_folder(folder / "");
  CHECK(data.class_names() == Lines{"01", "1", "caf\u00E9"});
  check_values(data.tensors().y, {1, 2, 0, 1, 2});
  CHECK(notices.text().find(R"("1" = "1.0")") != std::string::npos);
  CHECK(labelled_lines(datasets::text_folder(folder / "", {.class_names = {"+1"}})) == Lines{"+1:x", "+1:x"});
  check_error([&] { datasets::text_folder(folder / "", {.class_names = {"1", "1.0"}}); }, {"more than once"});
}

TEST_CASE("text_folder: files in another script need their encoding") {
  const TemporaryFolder folder;
  put_file(folder / "a/1.txt", "\xBA\xDC\xBA\xC3\xBF\xB4");
  check_error([&] { datasets::text_folder(folder / ""); }, {"1.txt", "set encoding"});
  CHECK(labelled_lines(datasets::text_folder(folder / "", {.encoding = "gbk"})) == Lines{"a:很好看"});
}

TEST_CASE_FIXTURE(Offline, "imdb: downloaded once, and only with the right checksum") {
  if (!can_read_tar()) return;
  const std::string archive = gzipped(tar_file(mock_reviews()));
  const LoopbackServer server(
      [&](const std::string& /*path*/, std::size_t /*earlier*/) { return Reply{.body = archive}; });
  const ScopedVariable mirror("ORIBI_DATA_MIRROR", server.url());
  CHECK_THROWS_WITH_AS(datasets::imdb({.verbose = false}), doctest::Contains("wrong checksum"),
                       datasets::UnavailableError);
  CHECK(server.requests().front() == "/imdb/aclImdb_v1.tar.gz");

  const std::size_t before = server.requests().size();
  check_mock_reviews(detail::read_imdb(
      {.name = "imdb", .mirrors = {}, .files = {{"aclImdb_v1.tar.gz", detail::sha256(archive)}}}, {.verbose = false}));
  check_mock_reviews(datasets::imdb());
  CHECK(labelled_lines(datasets::imdb({.limit = 2}).train) == Lines{"neg:Bad", "pos:Great.\n\nGo!"});
  CHECK(server.requests().size() == before + 1);
}

TEST_CASE_FIXTURE(Offline, "imdb: unpacked, cut short or missing") {
  if (!can_read_tar()) return;
  const std::string archive = gzipped(tar_file(mock_reviews()));
  put_file(data / "imdb/other", "");
  check_error([&] { datasets::imdb({.directory = data / ""}); }, {"neither aclImdb_v1.tar.gz nor aclImdb/"});
  put_file(data / "imdb/aclImdb_v1.tar.gz", archive.substr(0, archive.size() / 2));
  check_error([&] { datasets::imdb({.directory = data / ""}); }, {"aclImdb_v1.tar.gz", "truncated"});
  for (const auto& [path, contents] : mock_reviews()) put_file(data / ("imdb/" + path), contents);
  check_mock_reviews(datasets::imdb({.directory = data / ""}));
}

TEST_CASE_FIXTURE(Offline, "fortunes: every fifth is held out, and none is in both parts") {
  for (const char* topic : {"computers", "food", "law", "politics", "science", "songs-poems", "sports", "startrek"}) {
    std::string file = "%\n";
    for (int i = 1; i <= 5; ++i) file += detail::text("100%\n_\b", topic, i, "\n%\n");
    put_file(data / detail::text("fortunes/", topic), file + "100%\ncomputers1\n%");
  }
  const auto [train, test] = datasets::fortunes({.directory = data / ""});
  CHECK(train.size() == 32);
  CHECK(labelled_lines(train.take(2)) == Lines{"computers:100%\ncomputers1\n", "food:100%\nfood1\n"});
  CHECK(labelled_lines(test.skip(7)) == Lines{"startrek:100%\nstartrek5\n"});
  put_file(data / "fortunes/law", "plain text");
  check_error([&] { datasets::fortunes({.directory = data / ""}); }, {"law", "not a fortune file"});
}

}  // namespace
}  // namespace oribi::testing
