#pragma once

#include <string_view>

#include "oribi/backend/sequence_kernels.hpp"

namespace oribi::backend::printer {

/// Gives source that is written by hand its constants and arguments, as macros.
class NamedSource {
 public:
  NamedSource& define(const std::string& name, const std::string& text);
  /// Each value costs a compilation.
  NamedSource& constant(const char* name, std::int64_t value);
  NamedSource& number(const char* name, Type type, std::int64_t bits);
  NamedSource& number(const char* name, std::int64_t value) { return number(name, Type::int64, value); }
  NamedSource& real(const char* name, double value);
  /// Also defines HAS_NAME, which is all that an absent operand gets.
  NamedSource& reads(const char* name, const BufferView& operand) { return pointer(name, operand, false); }
  NamedSource& writes(const char* name, const BufferView& operand) { return pointer(name, operand, true); }

  /// No macro outlasts the text, since a program may hold several.
  Source finish(std::string_view text, std::int64_t blocks, std::int64_t shared_floats);

 private:
  NamedSource& pointer(const char* name, const BufferView& operand, bool is_written);

  Source source_;
};

void lower_recurrence(const Node& node, const SequenceTarget& target);
void lower_attention(const Node& node, const SequenceTarget& target);

}  // namespace oribi::backend::printer
