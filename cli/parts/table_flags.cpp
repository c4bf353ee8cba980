#include "parts/table_flags.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "oribi/detail/data_access.hpp"
#include "oribi/detail/text.hpp"
#include "parts/file_kinds.hpp"
#include "parts/model_facts.hpp"

namespace oribi::cli {
namespace {

/// The library's advice ends its message, and names its options.
std::string with_flag_names(std::string message) {
  using Words = std::pair<std::string_view, std::string_view>;
  for (const auto& [option, flag] : {Words{"set skip_lines", "give --skip-lines"},
                                     {"else the delimiter", "else --delimiter"},
                                     {"set header to false", "give --no-header"},
                                     {"set decimal to", "give --decimal"},
                                     {"set missing_value", "give --missing-value"}}) {
    if (const std::size_t at = message.rfind(option); at != std::string::npos) message.replace(at, option.size(), flag);
  }
  return message;
}

}  // namespace

std::vector<Flag> TableFlags::flags() {
  const auto set_delimiter = [this](const std::string& value) {
    if (value.size() != 1 && value != "tab") throw UsageError("must be one character, or tab");
    options.delimiter = value == "tab" ? '\t' : value[0];
  };
  const auto set_decimal = [this](const std::string& value) {
    if (value != "." && value != ",") throw UsageError("must be . or ,");
    options.decimal = value[0];
  };
  const auto set_missing = [this](const std::string& value) {
    const auto [end, error] =
        std::from_chars(value.data(), value.data() + value.size(), options.missing_value.emplace());
    if (error != std::errc() || end != value.data() + value.size()) throw UsageError("must be a number");
  };
  return {
      list_flag("--column", "NAME", "of a CSV file, to feed the model; repeat it, with those of text first", columns),
      switch_flag("--no-header", "its columns have no names, and go by 1, 2 and so on", no_header),
      count_flag("--skip-lines", "at its top", skip_lines, 0),
      {"--delimiter", "CHARACTER", "between its cells, if the file leaves doubt", set_delimiter},
      {"--decimal", ".|,", "its decimal mark, likewise", set_decimal},
      {"--missing-value", "X", "for its empty numbers, which are else an error", set_missing}};
}

bool TableFlags::are_given(const Arguments& arguments) {
  return std::ranges::any_of(flags(), [&](const Flag& flag) { return arguments.has(flag.name); });
}

void TableFlags::check_unused(const Arguments& arguments) {
  for (const Flag& flag : flags()) {
    if (arguments.has(flag.name)) throw UsageError(flag.name + " needs a CSV file");
  }
}

Dataset TableFlags::read(const std::string& path, std::size_t text_inputs) const {
  datasets::CsvOptions all = options;
  all.header = !no_header;
  all.skip_lines = skip_lines.value_or(0);
  for (std::size_t i = 0; i < columns.size(); ++i) (i < text_inputs ? all.text : all.numbers).push_back(columns[i]);
  try {
    Dataset rows = datasets::csv(path, all);
    rows.get(0);  // These are the columns to be used, so their faults count.
    return rows;
  } catch (const Error& error) {
    throw Error(with_flag_names(error.what()));
  }
}

Dataset TableFlags::read_for(const Model& model, const std::string& path) const {
  std::vector<std::string> texts;
  std::vector<std::string> numbers;
  std::size_t text_inputs = 0;
  for (std::size_t i = 0; i < model.input().size(); ++i) {
    const std::vector<std::string> names = input_signature(model, i).columns;
    std::vector<std::string>& kind = takes_text(model, i) ? texts : numbers;
    kind.insert(kind.end(), names.begin(), names.end());
    text_inputs += takes_text(model, i) ? 1 : 0;
  }
  TableFlags picked = *this;
  if (columns.empty() && !no_header) {
    picked.columns = texts;
    picked.columns.insert(picked.columns.end(), numbers.begin(), numbers.end());
  }
  const Dataset data = picked.read(path, text_inputs);
  const std::vector<Tensor> inputs = data.get(0).inputs();
  const bool has_numbers = inputs.back().dtype() != DType::string;
  const std::size_t text_count = inputs.size() - (has_numbers ? 1 : 0);
  const bool goes_by_names = !no_header && !(texts.empty() && numbers.empty());
  if (!goes_by_names && (text_count != text_inputs || inputs.size() != model.input().size())) {
    throw UsageError(detail::text(path, " gives ", text_count, " columns of text and ",
                                  has_numbers ? inputs.back().size() : 0, " of numbers, but the model takes ",
                                  inputs_text(model), "; pick them with --column"));
  }
  return detail::matched_to(model, data, detail::Purpose::predict);
}

bool is_table(const std::string& path) { return has_ending(path, ".csv") || has_ending(path, ".tsv"); }

}  // namespace oribi::cli
