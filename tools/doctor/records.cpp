#include "records.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

namespace oribi::detail {
namespace {

constexpr char record_start = '\x1e';
constexpr char field_start = '\x1f';
constexpr char record_end = '\x1d';

}  // namespace

void write_record(RecordKind kind, const std::vector<std::string>& fields) {
  std::string record{record_start, static_cast<char>(kind)};
  for (const std::string& field : fields) {
    record += field_start;
    for (const char c : field) record += c == record_start || c == field_start || c == record_end ? '?' : c;
  }
  record += record_end;
  std::fwrite(record.data(), 1, record.size(), stdout);
  std::fflush(stdout);
}

void write_finding(const backend::Finding& finding) {
  constexpr std::array statuses{"ok", "note", "warning", "error"};
  write_record(RecordKind::finding, {finding.subject, statuses.at(static_cast<std::size_t>(finding.severity)),
                                     finding.version, finding.path, finding.cause, finding.fix});
}

std::vector<ProbeRecord> read_records(std::string_view output) {
  constexpr std::size_t most_fields = 6;
  std::vector<ProbeRecord> records;
  for (std::size_t start = output.find(record_start); start != std::string_view::npos;
       start = output.find(record_start, start + 1)) {
    const std::size_t end = output.find(record_end, start);
    if (end == std::string_view::npos || end < start + 2) continue;
    ProbeRecord record{static_cast<RecordKind>(output[start + 1]), {}};
    for (const char c : output.substr(start + 2, end - start - 2)) {
      if (c == field_start) {
        record.fields.emplace_back();
      } else if (!record.fields.empty() && c != '\r') {  // Windows puts one before each line end.
        record.fields.back() += c;
      }
    }
    record.fields.resize(std::max(record.fields.size(), most_fields));
    records.push_back(std::move(record));
  }
  return records;
}

}  // namespace oribi::detail
