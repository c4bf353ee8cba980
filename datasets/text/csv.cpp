// Makes a data set of a CSV file's columns.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <set>
#include <utility>

#include "oribi/detail/cell_numbers.hpp"
#include "oribi/detail/checks.hpp"
#include "oribi/detail/data_access.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/detail/names.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text_files.hpp"
#include "oribi/detail/utf8.hpp"
#include "oribi/ops.hpp"
#include "oribi/settings.hpp"
#include "text/column_kinds.hpp"
#include "text/csv_labels.hpp"
#include "text/csv_table.hpp"

namespace oribi::detail {
namespace {

using ColumnList = std::vector<std::size_t>;

void check_csv_options(const datasets::CsvOptions& options) {
  checked_count("csv: skip_lines", options.skip_lines, 0);
  if (!options.label.empty() && !options.targets.empty()) fail("csv takes a label or targets, not both");
  if (!options.columns.empty() && !(options.text.empty() && options.numbers.empty()))
    fail("csv takes columns, or text and numbers, not both");
  if (options.label.empty() && !options.class_names.empty()) fail("csv: class_names need a label column");
  if (options.decimal.value_or('.') != '.' && options.decimal != ',') fail("csv: decimal must be '.' or ','");
  std::vector<std::string> class_keys(options.class_names.size());
  std::ranges::transform(options.class_names, class_keys.begin(), name_key);
  const auto check_distinct = [](const std::vector<std::string>& names, const std::vector<std::string>& keys) {
    std::set<std::string_view> seen;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (!seen.insert(keys[i]).second) fail("csv: the options name \"", names[i], "\" more than once");
    }
  };
  check_distinct(named_columns(options), named_columns(options));
  check_distinct(options.class_names, class_keys);
}

/// No sample is likely to be just this.
bool is_usual_column_name(const std::string& name) {
  constexpr std::array<std::string_view, 12> usual{"body",    "comment", "content", "description", "id",   "label",
                                                   "message", "note",    "review",  "sentence",    "text", "title"};
  return std::ranges::count(usual, ascii_lower(name)) > 0;
}

class CsvColumns {
 public:
  CsvColumns(CsvTable table, const datasets::CsvOptions& options)
      : table_(std::move(table)),
        index_(table_.names),
        options_(&options),
        labels_(options.label.empty() ? ColumnList() : find({options.label})),
        targets_(find(options.targets)),
        texts_(find(options.text)),
        numbers_(find(options.numbers)) {
    if (keeps_gaps()) leave_out_rows_without_targets();
    for (const std::size_t column : find(options.columns))
      (tally_of(column).holds_numbers() ? numbers_ : texts_).push_back(column);
    if (texts_.empty() && numbers_.empty()) take_other_columns();
    if (keeps_gaps() && labels_.empty() && targets_.empty()) tell_of_hollow_rows();
    if (options.header && may_lack_header()) {
      table_.notices.push_back(text("the first row, \"", excerpt(join(table_.names)),
                                    "\", is taken for the header; if it is a sample, set header to false"));
    }
  }

  std::int64_t rows() const { return std::ssize(table_.rows); }

  void give_notices() const { std::ranges::for_each(table_.notices, notice); }

  Dataset dataset() {
    decimal_ = options_->decimal ? *options_->decimal : evident_decimal();
    std::vector<Tensor> inputs;
    inputs.reserve(texts_.size() + 1);
    for (const std::size_t column : texts_) inputs.push_back(texts_of(column));
    if (!numbers_.empty()) inputs.push_back(numbers_of(numbers_, true));
    if (labels_.empty()) return Dataset(inputs, targets_.empty() ? Tensor() : numbers_of(targets_, false));
    const std::vector<std::string> classes = options_->class_names.empty() ? found_classes() : options_->class_names;
    return Dataset(inputs, labels_of(classes)).with_class_names(classes);
  }

  /// Numbers in place of a header say nothing of what a column holds.
  Signature names() const {
    Signature signature;
    for (const std::size_t column : texts_) signature.inputs.push_back({.columns = names_of({column})});
    if (!numbers_.empty()) signature.inputs.push_back({.columns = names_of(numbers_)});
    for (InputSignature& input : signature.inputs) input.takes_gaps = keeps_gaps();
    if (!options_->header && !keeps_gaps()) signature.inputs.clear();
    signature.target_columns = names_of(targets_);
    return signature;
  }

 private:
  bool keeps_gaps() const { return std::isnan(options_->missing_value.value_or(0)); }

  std::string_view label_of(const CsvRow& row) const { return trimmed_name(cell(row, labels_[0])); }

  /// Among words, a label such as "NA" may well be a class.
  bool takes_gap_words_for_classes() {
    const auto is_word = [&](const CsvRow& row) {
      return !is_missing_cell(label_of(row)) && !cell_number(label_of(row), '.');
    };
    if (labels_.empty() || std::ranges::none_of(table_.rows, is_word)) return false;
    const auto doubtful = std::ranges::find_if(
        table_.rows, [&](const CsvRow& row) { return !label_of(row).empty() && is_missing_cell(label_of(row)); });
    if (doubtful != table_.rows.end())
      table_.notices.push_back(place(*doubtful, labels_[0]) +
                               ", which is taken for a class; if it is a gap, empty such cells");
    return true;
  }

  void leave_out_rows_without_targets() {
    const bool has_words = takes_gap_words_for_classes();
    const auto lacks_target = [&](const CsvRow& row) {
      const auto is_gap = [&](std::size_t column) { return is_missing_number(trimmed_name(cell(row, column))); };
      if (labels_.empty()) return std::ranges::any_of(targets_, is_gap);
      return has_words ? label_of(row).empty() : is_missing_cell(label_of(row));
    };
    const auto first = std::ranges::find_if(table_.rows, lacks_target);
    if (first == table_.rows.end()) return;
    const std::int64_t line = first->line;
    const char* const what = labels_.empty() ? "target" : "label";
    const std::size_t count = std::erase_if(table_.rows, lacks_target);
    if (table_.rows.empty()) fail("no row has a ", what);
    table_.notices.push_back(text("rows without a ", what, " are left out: ", count, ", the first on line ", line));
  }

  /// A row of totals or of units would otherwise get a prediction unseen.
  void tell_of_hollow_rows() {
    ColumnList columns = texts_;
    columns.insert(columns.end(), numbers_.begin(), numbers_.end());
    const auto is_hollow = [&](const CsvRow& row) {
      const auto is_gap = [&](std::size_t column) {
        return column >= row.cells.size() || is_missing_number(trimmed_name(row.cells[column]));
      };
      return 2 * std::ranges::count_if(columns, is_gap) >= std::ssize(columns);
    };
    const auto first = std::ranges::find_if(table_.rows, is_hollow);
    if (first == table_.rows.end()) return;
    table_.notices.push_back(text("rows of which half or more is gaps: ", std::ranges::count_if(table_.rows, is_hollow),
                                  ", the first on line ", first->line));
  }

  ColumnTally tally_of(std::size_t column) const {
    ColumnTally tally;
    for (const CsvRow& row : table_.rows) {
      if (column < row.cells.size() || !table_.names[column].empty()) tally.add(trimmed_name(cell(row, column)));
    }
    return tally;
  }

  std::vector<std::string> names_of(const ColumnList& columns) const {
    std::vector<std::string> names;
    if (!options_->header) return names;
    for (const std::size_t column : columns) names.push_back(table_.names[column]);
    return names;
  }

  ColumnList find(const std::vector<std::string>& names) const {
    ColumnList columns;
    for (const std::string& name : names) {
      const ColumnList found = index_.find(name);
      if (found.empty()) {
        fail("it has no column \"", name, "\"; its columns are: \"", excerpt(join(table_.names, "\", \""), 400), '"',
             options_->header ? " (if that row is a sample, set header to false)" : "");
      }
      if (found.size() > 1) fail("it has ", found.size(), " columns named \"", name, '"');
      columns.push_back(found.front());
    }
    return columns;
  }

  const std::string& cell(const CsvRow& row, std::size_t column) const {
    if (column >= row.cells.size()) {
      fail("line ", row.line, " ends before the column \"", excerpt(table_.names[column]), '"');
    }
    return row.cells[column];
  }

  std::string place(const CsvRow& row, std::size_t column) const {
    return text("line ", row.line, " has \"", excerpt(trimmed_name(cell(row, column))), "\" in the column \"",
                excerpt(table_.names[column]), '"');
  }

  void take_other_columns() {
    bool has_named_text = false;
    for (std::size_t column = 0; column < table_.names.size(); ++column) {
      const std::string& name = table_.names[column];
      has_named_text = has_named_text || !cell_number(name, '.');
      if (std::ranges::count(labels_, column) + std::ranges::count(targets_, column) > 0) continue;
      const ColumnTally tally = tally_of(column);
      if (!name.empty()) {
        (tally.holds_numbers() ? numbers_ : texts_).push_back(column);
      } else if (tally.has_values() && column == 0) {
        table_.notices.emplace_back("the first column has no name, so it is taken for row names and left out");
      } else if (tally.has_values()) {
        fail("column ", column + 1, " has values but no name; set skip_lines if the first line is a title");
      }
    }
    if (options_->header && !has_named_text && named_columns(*options_).empty()) {
      fail("its first line holds numbers and not names: set header to false");
    }
    if (texts_.empty() && numbers_.empty()) fail("it has no column left for the inputs");
  }

  /// A name above numbers shows that there is a header, and so does one that was asked for, unless it is a label too.
  bool may_lack_header() const {
    const auto has_name = [&](std::size_t column) {
      return !cell_number(table_.names[column], '.') && !cell_number(table_.names[column], ',');
    };
    if (std::ranges::any_of(numbers_, has_name) || std::ranges::any_of(table_.names, is_usual_column_name))
      return false;
    if (labels_.empty()) return named_columns(*options_).empty();
    const std::size_t column = labels_.front();
    return std::ranges::any_of(table_.rows, [&](const CsvRow& row) {
      return column < row.cells.size() && trimmed_name(row.cells[column]) == table_.names[column];
    });
  }

  /// The mark that some cell leaves no doubt about.
  char evident_decimal() const {
    ColumnList columns = numbers_;
    columns.insert(columns.end(), targets_.begin(), targets_.end());
    std::map<char, std::string> evidence;
    std::string doubt;
    for (const CsvRow& row : table_.rows) {
      for (const std::size_t column : columns) {
        const std::string_view value = trimmed_name(cell(row, column));
        const std::optional<double> with_point = cell_number(value, '.');
        const std::optional<double> with_comma = cell_number(value, ',');
        if (with_point == with_comma) continue;
        if (!with_point || !with_comma) {
          if (const char mark = with_point ? '.' : ','; !evidence.contains(mark)) evidence[mark] = place(row, column);
        } else if (doubt.empty() && (table_.delimiter != ',' || value.find(',') != std::string_view::npos)) {
          doubt = place(row, column);
        }
      }
    }
    if (evidence.size() > 1) fail("it mixes decimal marks: ", evidence['.'], ", and ", evidence[',']);
    if (!evidence.empty()) return evidence.begin()->first;
    if (!doubt.empty())
      fail(doubt, ", where the mark may be one of decimals or of thousands: set decimal to '.' or ','");
    return '.';
  }

  Tensor texts_of(std::size_t column) const {
    std::vector<std::string> texts;
    texts.reserve(table_.rows.size());
    for (const CsvRow& row : table_.rows) texts.push_back(cell(row, column));
    return strings(std::move(texts));
  }

  /// As inputs, whole numbers may be codes for a lookup, which float32 must not round.
  Tensor numbers_of(const ColumnList& columns, bool are_inputs) const {
    const DType dtype = settings().floatx;
    std::vector<double> values;
    for (const CsvRow& row : table_.rows) {
      for (const std::size_t column : columns) {
        const std::string_view written = trimmed_name(cell(row, column));
        const bool is_missing = is_missing_number(written);
        const std::optional<double> value = is_missing ? options_->missing_value : cell_number(written, decimal_);
        if (!value)
          fail(place(row, column), is_missing ? ": fill it in, or set missing_value" : ", which is not a number");
        if (!is_missing && dtype == DType::float32 && std::abs(*value) > std::numeric_limits<float>::max()) {
          fail(place(row, column), ", which is too large for float32");
        }
        values.push_back(*value);
      }
    }
    const auto would_change = [](double x) {
      return x == std::trunc(x) && std::abs(x) < 0x1p53 && static_cast<float>(x) != x;
    };
    const Tensor exact({std::ssize(table_.rows), std::ssize(columns)}, values);
    return are_inputs && std::ranges::any_of(values, would_change) ? exact : cast(exact, dtype);
  }

  std::vector<std::string> found_classes() {
    LabelCounts spellings;
    for (const CsvRow& row : table_.rows) ++spellings[plain_name(cell(row, labels_[0]))];
    return classes_among(spellings, decimal_, table_.notices);
  }

  Tensor labels_of(const std::vector<std::string>& classes) const {
    std::map<std::string, std::int32_t> numbers;
    for (std::int32_t i = 0; i < std::ssize(classes); ++i) numbers.emplace(label_key(classes[i], decimal_), i);
    std::vector<std::int32_t> labels;
    for (const CsvRow& row : table_.rows) {
      const std::string key = label_key(cell(row, labels_[0]), decimal_);
      if (key.empty()) fail("line ", row.line, " has no label in the column \"", options_->label, '"');
      const auto found = numbers.find(key);
      if (found == numbers.end()) {
        fail(place(row, labels_[0]), ", which is none of the classes ", excerpt(join(classes), 400));
      }
      labels.push_back(found->second);
    }
    return {{std::ssize(labels)}, labels};
  }

  CsvTable table_;
  ColumnIndex index_;
  const datasets::CsvOptions* options_;
  ColumnList labels_, targets_, texts_, numbers_;
  char decimal_ = '.';
};

/// A table to predict from may have gaps in a column that the model does not read, so they count only if it does.
class UnreadableRows final : public DataSource {
 public:
  UnreadableRows(std::int64_t rows, std::string cause) : rows_(rows), cause_(std::move(cause)) {}

  std::int64_t size() const override { return rows_; }
  Sample get(std::int64_t /*index*/, const ReadContext& /*context*/) const override { throw Error(cause_); }

 private:
  std::int64_t rows_;
  std::string cause_;
};

Dataset table_in(const std::shared_ptr<const std::string>& contents, const std::string& name,
                 const datasets::CsvOptions& options, bool is_read_again = false) try {
  CsvColumns columns(parse_csv_table(*contents, options), options);
  Signature names = columns.names();
  ColumnReader reader;
  if (options.header && options.text.empty() && options.numbers.empty() && options.columns.empty()) {
    reader = [contents, name, options](const std::vector<std::string>& texts, const std::vector<std::string>& numbers,
                                       bool takes_gaps) {
      datasets::CsvOptions picked = options;
      picked.text = texts;
      picked.numbers = numbers;
      if (takes_gaps && !picked.missing_value) picked.missing_value = std::numeric_limits<double>::quiet_NaN();
      return table_in(contents, name, picked, true);
    };
  }
  try {
    const Dataset rows = columns.dataset();
    if (!is_read_again) columns.give_notices();
    names.class_names = rows.class_names();
    return named_table(rows, names, reader);
  } catch (const Error& error) {
    if (!is_read_again) columns.give_notices();
    if (!reader || !named_columns(options).empty()) throw;
    const auto rows = std::make_shared<UnreadableRows>(columns.rows(), text("cannot read ", name, ": ", error.what()));
    return named_table(Dataset(rows), names, reader);
  }
} catch (const Error&) {
  rethrow_with_context("cannot read " + name);
}

}  // namespace

Dataset parse_csv(std::string_view bytes, const std::string& name, const datasets::CsvOptions& options) {
  check_csv_options(options);
  DecodedText decoded;
  try {
    if (bytes.starts_with("PK\3\4") || bytes.starts_with("\xD0\xCF\x11\xE0")) {
      fail("it is a workbook or an archive; save the sheet as CSV");
    }
    decoded = decode_data_text(bytes, options.encoding);
  } catch (const Error&) {
    rethrow_with_context("cannot read " + name);
  }
  if (decoded.was_windows_1252)
    notice(name + " is not UTF-8, and is read as Windows-1252; if it is in another encoding, set encoding to that");
  return table_in(std::make_shared<const std::string>(std::move(decoded.text)), name, options);
}

}  // namespace oribi::detail

namespace oribi::datasets {

Dataset csv(const std::string& path, const CsvOptions& options) {
  return detail::parse_csv(detail::read_file(detail::path_of(path)), path, options);
}

}  // namespace oribi::datasets
