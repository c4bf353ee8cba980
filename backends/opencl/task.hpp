// One piece of work for the device: which sections of kernels/ it runs, and on what. See kernels/prelude.cl.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "libraries/opencl.hpp"
#include "oribi/backend/printer.hpp"

namespace oribi::opencl {

/// The same bytes as integers, for a kernel that only moves them. It then serves two types, and needs no float64.
BufferView as_bits(BufferView operand);
/// Whether each operand that is present can be read four values at a time.
bool are_aligned(const std::vector<BufferView>& operands);

std::string_view section_text(std::string_view name);

struct Task {
  struct Pointer {
    std::string name;
    BufferView operand;
    bool is_written;
  };
  struct Number {
    std::string name;
    std::optional<Type> type;  ///< None for an index.
    std::int64_t word;         ///< A float's holds its bits.
  };

  /// `value_type` is the kernel's T.
  Task(std::string label, std::initializer_list<std::string_view> sections, Type value_type);

  /// Puts printed source in front of the sections, with its arguments.
  Task& add(const Source& printed, bool has_float64);

  Task& reads(const std::string& field, const BufferView& operand);
  Task& writes(const std::string& field, const BufferView& operand);
  /// For an operand that may be absent, and then has no type of its own.
  Task& may_read(const std::string& field, BufferView operand, Type element);
  Task& may_write(const std::string& field, BufferView operand, Type element);

  Task& index(const std::string& field, std::int64_t number);
  Task& flag(const std::string& field, bool is_set) { return index(field, is_set ? 1 : 0); }
  /// As a T.
  Task& value(const std::string& field, double number);
  Task& bits(const std::string& field, Type field_type, std::int64_t word);
  /// Unlike a number, each value of a macro costs a compilation on every device.
  Task& define(const std::string& macro, const std::string& body);
  Task& define(const std::string& macro, std::int64_t number) { return define(macro, std::to_string(number)); }

  /// Whether 32 bits might not hold an index.
  bool needs_long_indices() const;

  std::string name;
  std::string text;
  Type type;
  std::vector<Pointer> pointers;
  std::vector<Number> numbers;
  std::vector<std::pair<std::string, std::string>> macros;

  std::int64_t groups = 1;
  std::int64_t local_bytes = 0;
  double flops = 0;
};

}  // namespace oribi::opencl
