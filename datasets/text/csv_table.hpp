// The cells of a CSV file, before they are given a meaning.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "oribi/datasets.hpp"

namespace oribi::detail {

struct CsvRow {
  std::int64_t line = 0;  ///< Where it starts, from 1.
  std::vector<std::string> cells{};
};

struct CsvTable {
  char delimiter = ',';
  std::vector<std::string> names;      ///< Trimmed. No row has a value beyond them.
  std::vector<CsvRow> rows;            ///< Without the blank ones.
  std::vector<std::string> notices{};  ///< For the user, who should get them once however often the text is parsed.
};

/// `text` comes from `decode_text`.
CsvTable parse_csv_table(std::string_view text, const datasets::CsvOptions& options);

/// The columns that the options name, of whatever kind.
std::vector<std::string> named_columns(const datasets::CsvOptions& options);

/// datasets::csv, from a file's bytes. `name` is for messages.
Dataset parse_csv(std::string_view bytes, const std::string& name, const datasets::CsvOptions& options);

}  // namespace oribi::detail
