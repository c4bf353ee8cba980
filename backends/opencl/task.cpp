#include "task.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <map>

namespace oribi::opencl {

BufferView as_bits(BufferView operand) {
  if (operand.type == Type::float32) operand.type = Type::int32;
  if (operand.type == Type::float64) operand.type = Type::int64;
  return operand;
}

bool are_aligned(const std::vector<BufferView>& operands) {
  return std::ranges::all_of(operands, [](const BufferView& x) { return x.offset % (4 * size_of(x.type)) == 0; });
}

std::string_view section_text(std::string_view name) {
  static const auto& sections = *new std::map<std::string_view, std::string_view>{
#include "sections.inc"
  };
  return sections.at(name);
}

Task::Task(std::string label, std::initializer_list<std::string_view> sections, Type value_type)
    : name(std::move(label)), type(value_type) {
  for (const std::string_view section : sections) text += section_text(section);
}

Task& Task::add(const Source& printed, bool has_float64) {
  text = std::string(has_float64 ? "" : section_text("float64_bits")) + printed.text + text;
  for (std::size_t i = 0; i < printed.pointers.size(); ++i)
    pointers.push_back({"p" + std::to_string(i), printed.pointers[i].operand, printed.pointers[i].is_written});
  for (std::size_t i = 0; i < printed.numbers.size(); ++i)
    bits("n" + std::to_string(i), printed.numbers[i].type, printed.numbers[i].bits);
  return *this;
}

Task& Task::reads(const std::string& field, const BufferView& operand) {
  pointers.push_back({field, operand, false});
  return *this;
}

Task& Task::writes(const std::string& field, const BufferView& operand) {
  pointers.push_back({field, operand, true});
  return *this;
}

Task& Task::may_read(const std::string& field, BufferView operand, Type element) {
  operand.type = element;
  return reads(field, operand).flag("has_" + field, operand.buffer >= 0);
}

Task& Task::may_write(const std::string& field, BufferView operand, Type element) {
  may_read(field, operand, element).pointers.back().is_written = true;
  return *this;
}

Task& Task::index(const std::string& field, std::int64_t number) {
  numbers.push_back({field, std::nullopt, number});
  return *this;
}

Task& Task::value(const std::string& field, double number) {
  if (type == Type::float32) return bits(field, type, std::bit_cast<std::int32_t>(static_cast<float>(number)));
  return bits(field, type, std::bit_cast<std::int64_t>(number));
}

Task& Task::bits(const std::string& field, Type field_type, std::int64_t word) {
  numbers.push_back({field, field_type, word});
  return *this;
}

Task& Task::define(const std::string& macro, const std::string& body) {
  macros.emplace_back(macro, body);
  return *this;
}

bool Task::needs_long_indices() const {
  const auto is_large = [](std::int64_t number) { return number >= 1 << 30 || number <= -(1 << 30); };
  return std::ranges::any_of(pointers, [&](const Pointer& pointer) { return is_large(pointer.operand.size()); }) ||
         std::ranges::any_of(numbers, [&](const Number& number) { return !number.type && is_large(number.word); });
}

}  // namespace oribi::opencl
