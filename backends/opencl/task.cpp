#include "task.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "oribi/backend/dispatch.hpp"
#include "oribi/backend/elementwise_math.hpp"

namespace oribi::opencl {

std::string type_name(Type type) {
  constexpr std::array names{"float", "double", "int", "long", "uchar"};
  return names.at(static_cast<std::size_t>(type));
}

Operand as_bits(Operand operand) {
  if (operand.type == Type::float32) operand.type = Type::int32;
  if (operand.type == Type::float64) operand.type = Type::int64;
  return operand;
}

bool are_aligned(const std::vector<Operand>& operands) {
  return std::ranges::all_of(operands, [](const Operand& x) { return x.offset % (4 * size_of(x.type)) == 0; });
}

Task& Task::reads(const std::string& field, const Operand& operand) {
  pointers.push_back({field, operand, false});
  return *this;
}

Task& Task::writes(const std::string& field, const Operand& operand) {
  pointers.push_back({field, operand, true});
  return *this;
}

Task& Task::may_read(const std::string& field, Operand operand, Type element) {
  operand.type = element;
  return reads(field, operand).flag("has_" + field, operand.buffer >= 0);
}

Task& Task::may_write(const std::string& field, Operand operand, Type element) {
  may_read(field, operand, element).pointers.back().is_written = true;
  return *this;
}

Task& Task::index(const std::string& field, std::int64_t number) {
  numbers.push_back({field, std::nullopt, {number}});
  return *this;
}

Task& Task::indices(const std::string& field, std::vector<std::int64_t> list) {
  list.resize(max_rank, 1);
  numbers.push_back({field, std::nullopt, std::move(list)});
  return *this;
}

Task& Task::value(const std::string& field, double number) {
  if (type == Type::float32) return bits(field, type, std::bit_cast<std::int32_t>(static_cast<float>(number)));
  if (type == Type::float64) return bits(field, type, std::bit_cast<std::int64_t>(number));
  return bits(field, type, dispatch(type, [&]<class T>() { return static_cast<std::int64_t>(convert<T>(number)); }));
}

Task& Task::bits(const std::string& field, Type field_type, std::int64_t word) {
  numbers.push_back({field, field_type, {word}});
  return *this;
}

Task& Task::define(const std::string& macro, const std::string& text) {
  macros.emplace_back(macro, text);
  return *this;
}

bool Task::needs_long_indices() const {
  const auto is_large = [](std::int64_t number) { return number >= 1 << 30 || number <= -(1 << 30); };
  return std::ranges::any_of(pointers, [&](const Pointer& pointer) { return is_large(pointer.operand.size()); }) ||
         std::ranges::any_of(numbers, [&](const Number& number) {
           return !number.type && std::ranges::any_of(number.words, is_large);
         });
}

}  // namespace oribi::opencl
