// What a probe writes for the doctor to read. Control characters frame each record, so that whatever the libraries
// print in between does no harm.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "oribi/backend/setup.hpp"

namespace oribi::detail {

enum class RecordKind : char {
  begin = 'b',    ///< The subject that is to blame if no more comes, and what it was asked for.
  finding = 'f',  ///< Subject, status, version, path, message, fix.
  device = 'd',   ///< Name, hardware, bytes, capability.
  timing = 't',   ///< Test, device, seconds, largest difference, graph.
  end = 'e'
};

struct ProbeRecord {
  RecordKind kind;
  std::vector<std::string> fields;
};

/// To standard output, at once.
void write_record(RecordKind kind, const std::vector<std::string>& fields);
void write_finding(const backend::Finding& finding);

/// Leaves out a record that was cut short. Each has at least six fields, of which the last may be empty.
std::vector<ProbeRecord> read_records(std::string_view output);

}  // namespace oribi::detail
