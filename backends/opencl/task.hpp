// One piece of work for the device: which sections of kernels/ it runs, and on what. See kernels/prelude.cl.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "libraries/opencl.hpp"

namespace oribi::opencl {

constexpr std::int64_t ceil_div(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

/// In OpenCL C.
std::string type_name(Type type);
/// The same bytes as integers, for a kernel that only moves them. It then serves two types, and needs no float64.
Operand as_bits(Operand operand);
/// Whether each operand that is present can be read four values at a time.
bool are_aligned(const std::vector<Operand>& operands);

struct Task {
  struct Pointer {
    std::string name;
    Operand operand;
    bool is_written;
  };
  struct Number {
    std::string name;
    std::optional<Type> type;         ///< None for an index.
    std::vector<std::int64_t> words;  ///< Several for an array. A float's word holds its bits.
  };

  /// `value_type` is the kernel's T.
  Task(std::string label, std::vector<std::string> parts, Type value_type)
      : name(std::move(label)), sections(std::move(parts)), type(value_type) {}

  Task& reads(const std::string& field, const Operand& operand);
  Task& writes(const std::string& field, const Operand& operand);
  /// For an operand that may be absent, and then has no type of its own.
  Task& may_read(const std::string& field, Operand operand, Type element);
  Task& may_write(const std::string& field, Operand operand, Type element);

  Task& index(const std::string& field, std::int64_t number);
  Task& flag(const std::string& field, bool is_set) { return index(field, is_set ? 1 : 0); }
  /// An array of `max_rank` indices.
  Task& indices(const std::string& field, std::vector<std::int64_t> list);
  /// As a T.
  Task& value(const std::string& field, double number);
  Task& bits(const std::string& field, Type field_type, std::int64_t word);
  /// Unlike a number, each value of a macro costs a compilation on every device.
  Task& define(const std::string& macro, const std::string& text);
  Task& define(const std::string& macro, std::int64_t number) { return define(macro, std::to_string(number)); }

  /// Whether 32 bits might not hold an index.
  bool needs_long_indices() const;

  std::string name;
  std::vector<std::string> sections;
  Type type;
  std::vector<Pointer> pointers;
  std::vector<Number> numbers;
  std::vector<std::pair<std::string, std::string>> macros;

  std::int64_t groups = 1;
  std::int64_t local_bytes = 0;
  double flops = 0;
};

}  // namespace oribi::opencl
