#include <algorithm>
#include <map>

#include "oribi/callbacks.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/detail/follower.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"

namespace oribi {
namespace {

/// As in RFC 4180, and in the files that Keras writes.
constexpr std::string_view csv_line_end = "\r\n";

/// A spreadsheet takes text that starts with one of these for a formula, but not after an apostrophe.
std::string guarded_against_formulas(const std::string& name) {
  const std::size_t first = name.find_first_not_of(' ');
  const bool looks_like_formula = first != std::string::npos && name.find_first_of("=+-@\t\r\n") == first;
  return looks_like_formula ? "'" + name : name;
}

std::string csv_row(std::vector<std::string> cells, const std::string& separator) {
  for (std::string& cell : cells) {
    // A spreadsheet may split at any of the usual separators, whichever this file uses.
    if (cell.find_first_of(separator + ",;\t\"\r\n") == std::string::npos) continue;
    std::string quoted = "\"";
    for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
    cell = quoted + '"';
  }
  return detail::join(cells, separator);
}

}  // namespace

CSVLogger::CSVLogger(std::string filename, CSVLoggerOptions options)
    : filename_(std::move(filename)), options_(std::move(options)) {
  if (options_.separator.size() != 1 || options_.separator.find_first_of("\"\r\n") == 0) {
    detail::fail("CSVLogger: the separator must be one character, not a quote or a line end, but is '",
                 options_.separator, "'");
  }
}

void CSVLogger::on_train_begin(Model& /*model*/, const Progress& /*progress*/) {
  written_.clear();
  if (detail::is_follower()) return;
  if (options_.append) {
    detail::append_file(detail::path_of(filename_), "");
  } else {
    detail::write_file(detail::path_of(filename_), "");
  }
}

/// The header for an empty file; for a file with this header, the line end that an editor may have dropped.
std::string CSVLogger::text_before_first_row(const std::string& header) const {
  std::error_code ignored;
  const std::filesystem::path path = detail::path_of(filename_);
  const std::string existing = std::filesystem::is_regular_file(path, ignored) ? detail::read_file(path) : "";
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  const std::string lines = existing.substr(existing.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  if (lines.empty()) return detail::text(header, csv_line_end);
  if (lines != header && !lines.starts_with(header + "\r") && !lines.starts_with(header + "\n")) {
    constexpr std::size_t longest_quote = 300;
    detail::fail("CSVLogger: cannot append to ", filename_, ": its columns are ",
                 lines.substr(0, std::min(lines.find_first_of(csv_line_end), longest_quote)), ", but this run's are ",
                 header);
  }
  return std::string(lines.ends_with('\n') ? "" : csv_line_end);
}

void CSVLogger::on_epoch_end(Model& /*model*/, const EpochReport& report) {
  std::map<std::string, double> results(report.logs.begin(), report.logs.end());
  results.emplace("learning_rate", report.learning_rate);
  std::vector<std::string> names{"epoch"};
  std::vector<std::string> values{detail::text(report.epoch)};
  for (const auto& [name, value] : results) {
    names.push_back(guarded_against_formulas(name));
    values.push_back(detail::number_text(value));
  }
  const std::string header = csv_row(names, options_.separator);
  std::string lines = detail::text(csv_row(values, options_.separator), csv_line_end);
  if (detail::is_follower()) {  // It writes nothing, but a model that it saves later holds its state.
    if (written_.empty()) lines = detail::text(header, csv_line_end, lines);
  } else {
    lines = text_before_first_row(header) + lines;
    detail::append_file(detail::path_of(filename_), lines);
  }
  if (!options_.append) written_ += lines;
}

// Without `append`, a resumed run rewrites the rows that came before its checkpoint.
Config CSVLogger::state() const { return {{"type", "CSVLogger"}, {"written", written_}}; }

void CSVLogger::restore(const Config& state) {
  if (options_.append) return;
  written_ = state["written"].as_string();
  if (!detail::is_follower()) detail::write_file(detail::path_of(filename_), written_);
}

}  // namespace oribi
