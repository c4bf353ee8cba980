// The sayings of the fortune program, labelled by the file that holds them.
#include <map>
#include <set>
#include <utility>

#include "oribi/detail/sample_files.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/detail/utf8.hpp"
#include "text/labelled_texts.hpp"

namespace oribi::detail {
namespace {

/// A line with only "%" ends each.
std::vector<std::string> sayings_in(std::string_view file) {
  std::vector<std::string> sayings(1);
  for (std::size_t at = 0; at < file.size(); ++at) {
    std::string& saying = sayings.back();
    if ((at == 0 || file[at - 1] == '\n') && (file.substr(at, 2) == "%\n" || file.substr(at) == "%")) {
      sayings.emplace_back();
      ++at;
    } else if (file[at] != '\b') {
      saying += file[at];
    } else {
      // Printers underlined by going back over what they had struck.
      while (!saying.empty() && is_utf8_continuation(saying.back())) saying.pop_back();
      if (!saying.empty()) saying.pop_back();
    }
  }
  std::erase_if(sayings,
                [](const std::string& saying) { return saying.find_first_not_of(" \t\n") == std::string::npos; });
  return sayings;
}

std::filesystem::path fortune_folder(const datasets::Options& options) {
  if (const std::optional<std::filesystem::path> given = given_folder("fortunes", options)) return *given;
  for (const char* folder : {"/usr/share/games/fortunes", "/usr/share/games/fortune", "/usr/share/fortune"}) {
    if (is_plain_file(path_of(folder) / "computers")) return folder;
  }
  throw datasets::UnavailableError(
      "the fortune files are not here: install Debian's package fortunes, or put them in DIR/fortunes with "
      "ORIBI_DATA=DIR");
}

}  // namespace
}  // namespace oribi::detail

namespace oribi::datasets {

Splits fortunes(const Options& options) {
  constexpr int held_out_one_in = 5;
  const std::vector<std::string> classes{"computers", "food",        "law",    "politics",
                                         "science",   "songs-poems", "sports", "startrek"};
  const std::filesystem::path folder = detail::fortune_folder(options);
  std::set<std::string> seen;
  std::map<std::string, std::string> sayings;
  std::vector<detail::ClassFile> train;
  std::vector<detail::ClassFile> test;
  for (std::int32_t label = 0; label < std::ssize(classes); ++label) {
    const std::string path = detail::path_text(folder / classes[label]);
    const Tensor file = detail::read_texts({path});
    int count = 0;
    for (std::string& saying : detail::sayings_in(*file.data<std::string>())) {
      if (!seen.insert(saying).second) continue;
      const std::string name = detail::text(path, " number ", ++count);
      sayings[name] = std::move(saying);
      (count % held_out_one_in == 0 ? test : train).push_back({.path = name, .label = label});
    }
    if (count < held_out_one_in) detail::fail(path, " is not a fortune file: it has only ", count, " sayings");
  }
  const auto split = [&](std::vector<detail::ClassFile>& files, std::optional<std::int64_t> limit) {
    detail::order_round_robin(files, classes.size());
    const auto read = [&](const std::string& name) { return sayings.at(name); };
    return detail::labelled_texts(files, classes, limit, read).with_name("fortunes");
  };
  return {split(train, options.limit), split(test, options.test_limit)};
}

}  // namespace oribi::datasets
