#include <algorithm>
#include <map>
#include <utility>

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

/// Nothing, if it is no regular file.
std::string existing_text(const std::string& filename) {
  std::error_code ignored;
  const std::filesystem::path path = detail::path_of(filename);
  return std::filesystem::is_regular_file(path, ignored) ? detail::read_file(path) : "";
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
  has_started_ = has_row_ = false;
  if (detail::is_follower()) return;
  if (options_.append) {
    detail::append_file(detail::path_of(filename_), "");
  } else {
    detail::check_can_write(detail::path_of(filename_));
  }
}

// Not before, so that a `fit` that is refused leaves an older log alone.
void CSVLogger::on_epoch_begin(Model& /*model*/, std::int64_t /*epoch*/) { start_file(); }

void CSVLogger::start_file() {
  if (std::exchange(has_started_, true) || options_.append || detail::is_follower()) return;
  detail::write_file(detail::path_of(filename_), written_);
}

/// The header for an empty file; for a file with this header, the line end that an editor may have dropped.
std::string CSVLogger::text_before_first_row(const std::string& header) const {
  const std::string existing = existing_text(filename_);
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
    start_file();
    std::error_code ignored;
    const bool was_moved_away = !std::filesystem::exists(detail::path_of(filename_), ignored);
    if (!std::exchange(has_row_, true) || was_moved_away) lines = text_before_first_row(header) + lines;
    detail::append_file(detail::path_of(filename_), lines);
  }
  if (!options_.append) written_ += lines;
}

// Without `append`, a resumed run rewrites the rows that came before its checkpoint. Of a long log, a checkpoint holds
// only the length and the end, or each would take longer than the last.
Config CSVLogger::state() const { return {{"type", "CSVLogger"}, {"length", written_.size()}}; }

std::vector<Tensor> CSVLogger::state_tensors() const {
  constexpr std::ptrdiff_t longest = 8192;
  const std::vector<std::uint8_t> end(written_.end() - std::min(std::ssize(written_), longest), written_.end());
  return {Tensor({std::ssize(end)}, end)};
}

void CSVLogger::restore(const Config& state) { saved_ = state; }

void CSVLogger::restore_tensors(const std::vector<Tensor>& tensors) {
  if (options_.append) return;
  std::string end = saved_.get("written", "").as_string();  // Older files have the whole log here.
  for (const Tensor& bytes : tensors)
    end.append(bytes.data<const std::uint8_t>(), bytes.data<const std::uint8_t>() + bytes.size());
  const std::size_t left_out = saved_.get("length", end.size()).as_integer() - end.size();
  const std::string existing = left_out > 0 ? existing_text(filename_) : "";
  if (existing.size() >= left_out && end.starts_with(existing.substr(left_out, end.size()))) {
    written_ = existing.substr(0, left_out) + end;
  } else {
    detail::notice("CSVLogger: " + filename_ + " lacks the rows of the run that is resumed, so it starts from here");
  }
  start_file();
}

}  // namespace oribi
