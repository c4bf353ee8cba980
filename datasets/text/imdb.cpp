// The Large Movie Review Dataset of Maas and others (2011).
#include <map>
#include <span>
#include <utility>

#include "oribi/detail/files.hpp"
#include "oribi/detail/sample_files.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"
#include "sources/tar.hpp"
#include "text/labelled_texts.hpp"

namespace oribi::detail {
namespace {

std::vector<std::string> imdb_classes() { return {"neg", "pos"}; }

std::optional<std::filesystem::path> unpacked_imdb(const std::filesystem::path& folder) {
  for (const std::filesystem::path& place : {folder / "aclImdb", folder}) {
    if (is_folder(place / "train")) return place;
  }
  return std::nullopt;
}

/// The reviews that have a label, by their paths from "train/" or "test/" on.
std::map<std::string, std::string> reviews_in(std::string_view archive) {
  constexpr std::string_view top = "aclImdb/";
  std::map<std::string, std::string> reviews;
  for_each_tar_file(archive, [&](const std::string& path, std::string contents) {
    const std::size_t start = path.find(top);
    const bool has_label = path.find("/neg/") != std::string::npos || path.find("/pos/") != std::string::npos;
    const bool is_hidden = path.find("/.") != std::string::npos;
    if (start == std::string::npos || !has_label || is_hidden || !path.ends_with(".txt")) return;
    reviews[path.substr(start + top.size())] = std::move(contents);
  });
  return reviews;
}

Dataset packed_reviews(const std::map<std::string, std::string>& reviews, const std::string& split,
                       std::optional<std::int64_t> limit) {
  const std::vector<std::string> classes = imdb_classes();
  std::vector<ClassFile> files;
  for (std::int32_t label = 0; label < std::ssize(classes); ++label) {
    const std::string folder = text(split, '/', classes[label], '/');
    for (const auto& review : reviews) {
      if (review.first.starts_with(folder)) files.push_back({.path = review.first, .label = label});
    }
    if (files.empty() || files.back().label != label) fail("the archive holds no reviews in aclImdb/", folder);
  }
  order_round_robin(files, classes.size());
  return labelled_texts(std::move(files), classes, limit, [&](const std::string& path) { return reviews.at(path); });
}

/// Not `text_folder`, which would tell of the lists that lie beside the class folders.
Dataset unpacked_reviews(const std::filesystem::path& split, std::optional<std::int64_t> limit) {
  const std::vector<std::string> classes = class_folders(split, imdb_classes(), "reviews");
  std::vector<ClassFile> files;
  for (std::int32_t label = 0; label < std::ssize(classes); ++label) {
    const std::string folder = path_text(split / classes[label]);
    for (std::string& path : text_files(folder)) files.push_back({.path = std::move(path), .label = label});
    if (files.empty() || files.back().label != label) fail(folder, " holds no reviews");
  }
  order_round_robin(files, classes.size());
  return labelled_texts(std::move(files), classes, limit, [](const std::string& path) { return read_file(path); });
}

/// Else "br" would be among the most frequent words.
Dataset without_html_breaks(const Dataset& reviews) {
  constexpr std::string_view tag = "<br />";
  const Sample all = reviews.tensors();
  for (std::string& review : std::span(all.x.data<std::string>(), all.x.size())) {
    for (std::size_t at = review.find(tag); at != std::string::npos; at = review.find(tag, at)) {
      review.replace(at, tag.size(), "\n");
    }
  }
  return Dataset(all.x, all.y).with_name("imdb").with_class_names(imdb_classes());
}

}  // namespace

datasets::Splits read_imdb(PublishedData source, const datasets::Options& options) {
  source.is_present = [](const std::filesystem::path& folder, const std::string& file) {
    return is_plain_file(folder / file) || unpacked_imdb(folder).has_value();
  };
  const std::filesystem::path folder = locate(source, options);
  if (const std::optional<std::filesystem::path> root = unpacked_imdb(folder)) {
    const auto read = [&](const char* split, std::optional<std::int64_t> limit) {
      return without_html_breaks(unpacked_reviews(*root / split, limit));
    };
    return {read("train", options.limit), read("test", options.test_limit)};
  }
  const std::string& name = source.files.front().name;
  if (!is_plain_file(folder / name))
    fail("missing data file: ", path_text(folder), " has neither ", name, " nor aclImdb/");
  const std::string archive = read_file(folder / name);
  try {
    const std::map<std::string, std::string> reviews = reviews_in(archive);
    return {without_html_breaks(packed_reviews(reviews, "train", options.limit)),
            without_html_breaks(packed_reviews(reviews, "test", options.test_limit))};
  } catch (const Error&) {
    rethrow_with_context("cannot read " + path_text(folder / name));
  }
}

}  // namespace oribi::detail

namespace oribi::datasets {

Splits imdb(const Options& options) {
  return detail::read_imdb(
      {.name = "imdb",
       .mirrors = {"https://ai.stanford.edu/~amaas/data/sentiment/"},
       .files = {{"aclImdb_v1.tar.gz", "c40f74a18d3b61f90feba1e17730e0d38e8b97c05fde7008942e91923d1658fe"}}},
      options);
}

}  // namespace oribi::datasets
