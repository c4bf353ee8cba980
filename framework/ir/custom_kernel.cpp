#include "oribi/backend/custom_kernel.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <stdexcept>
#include <string_view>

namespace oribi::backend {
namespace {

using Number = CustomLaunch::Number;

struct ParameterType {
  std::string_view name;
  std::string_view meaning;  ///< In the words of tensors' types.
  Number kind;
  std::size_t size;
};

/// The first five are in the order of Type.
constexpr auto parameter_types = std::to_array<ParameterType>({{"float", "float32", Number::real, 4},
                                                               {"double", "float64", Number::real, 8},
                                                               {"int", "int32", Number::integer, 4},
                                                               {"long", "int64", Number::integer, 8},
                                                               {"uchar", "uint8", Number::unsigned_integer, 1},
                                                               {"char", "int8", Number::integer, 1},
                                                               {"short", "int16", Number::integer, 2},
                                                               {"ushort", "uint16", Number::unsigned_integer, 2},
                                                               {"uint", "uint32", Number::unsigned_integer, 4},
                                                               {"ulong", "uint64", Number::unsigned_integer, 8},
                                                               {"bool", "bool", Number::unsigned_integer, 1}});

const ParameterType* find_parameter_type(std::string_view name) {
  const auto found = std::ranges::find(parameter_types, name, &ParameterType::name);  // NOLINT(*-qualified-auto)
  return found == parameter_types.end() ? nullptr : &*found;
}

void check_pointer_parameter(std::string_view parameter, const BufferView& tensor, bool is_input) {
  if (!parameter.ends_with('*')) throw std::invalid_argument("is not a pointer, but gets a tensor");
  parameter.remove_suffix(1);
  constexpr std::string_view qualifier = "const ";
  const bool is_const = parameter.starts_with(qualifier);
  if (is_const != is_input) {
    throw std::invalid_argument(is_input ? "gets an input, so it must point to const" : "is const, but gets an output");
  }
  const ParameterType* wanted = find_parameter_type(parameter.substr(is_const ? qualifier.size() : 0));
  const ParameterType& given = parameter_types.at(static_cast<std::size_t>(tensor.type));
  // Tensors lack most integer types, so the sign may differ.
  if (wanted == nullptr ||
      (wanted->size == given.size && (wanted->kind == Number::real) == (given.kind == Number::real))) {
    return;
  }
  throw std::invalid_argument("points to " + std::string(wanted->meaning) + ", but gets a tensor of " +
                              std::string(given.meaning));
}

bool fits_parameter(const ParameterType& type, Number kind, std::int64_t bits) {
  const bool is_signed = type.kind == Number::integer;
  const std::size_t width = type.name == "bool" ? 1 : 8 * type.size - (is_signed ? 1 : 0);
  const std::uint64_t most = std::numeric_limits<std::uint64_t>::max() >> (64 - width);
  const bool is_negative = kind == Number::integer && bits < 0;
  return is_negative ? is_signed && static_cast<std::uint64_t>(~bits) <= most
                     : static_cast<std::uint64_t>(bits) <= most;
}

ScalarArgument scalar_for_parameter(const std::string& parameter, Number kind, std::int64_t bits) {
  static_assert(std::endian::native == std::endian::little);
  const ParameterType* type = find_parameter_type(parameter);
  if (type == nullptr) {
    throw std::invalid_argument(parameter.ends_with('*') ? "is a pointer, but gets a scalar"
                                                         : "has a type that no scalar converts to");
  }
  const auto magnitude = static_cast<std::uint64_t>(bits);
  if (type->kind == Number::real) {
    const double whole = kind == Number::integer ? static_cast<double>(bits) : static_cast<double>(magnitude);
    const double value = kind == Number::real ? std::bit_cast<double>(bits) : whole;
    if (type->size == 4) return {std::bit_cast<std::int32_t>(static_cast<float>(value)), 4};
    return {std::bit_cast<std::int64_t>(value), 8};
  }
  const std::string is_a = "is of type " + std::string(type->meaning);
  if (kind == Number::real) throw std::invalid_argument(is_a + ", but gets a floating-point number");
  if (!fits_parameter(*type, kind, bits)) {
    throw std::invalid_argument(is_a + ", which cannot hold " +
                                (kind == Number::integer ? std::to_string(bits) : std::to_string(magnitude)));
  }
  return {bits, type->size};
}

std::string counted_noun(std::int64_t count, const std::string& noun) {
  return std::to_string(count) + ' ' + noun + (count == 1 ? "" : "s");
}

}  // namespace

std::vector<ScalarArgument> match_parameters(const Node& node, const std::vector<std::string>& parameters) {
  const auto launch = node.attributes.as<CustomLaunch>();
  const std::int64_t tensors = node.inputs.count + node.outputs.count;
  const std::int64_t scalars = std::ranges::find(launch.kinds, Number::absent) - launch.kinds.begin();
  const std::string kernel = std::string("kernel '") + launch.source->name + "'";
  const std::string given = counted_noun(node.inputs.count, "input") + ", then " +
                            counted_noun(node.outputs.count, "output") + ", then " + counted_noun(scalars, "scalar");
  if (std::ssize(parameters) != tensors + scalars) {
    throw std::invalid_argument(kernel + " has " + counted_noun(std::ssize(parameters), "parameter") +
                                ", but is launched with " + given);
  }
  std::vector<ScalarArgument> arguments;
  std::int64_t i = 0;
  try {
    for (const BufferView& input : node.inputs) check_pointer_parameter(parameters[i++], input, true);
    for (const BufferView& output : node.outputs) check_pointer_parameter(parameters[i++], output, false);
    for (std::int64_t scalar = 0; scalar < scalars; ++scalar) {
      arguments.push_back(scalar_for_parameter(parameters[i++], launch.kinds[scalar], launch.scalars[scalar]));
    }
  } catch (const std::invalid_argument& fault) {
    throw std::invalid_argument("parameter " + std::to_string(i) + " of " + kernel + ' ' + fault.what() +
                                "; it is launched with " + given);
  }
  return arguments;
}

void fail_without_source(const Node& node, const std::string& place) {
  const CustomSource& source = *node.attributes.as<CustomLaunch>().source;
  const bool has_cuda = *source.cuda != '\0';
  const bool has_both = has_cuda && *source.opencl != '\0';
  const std::string languages = has_cuda ? "CUDA" : "OpenCL";
  throw std::invalid_argument(std::string("kernel '") + source.name + "' has no source for " + place + ", only for " +
                              languages + (has_both ? " and OpenCL" : "") +
                              "; choose such a device ('oribi devices' lists them)");
}

}  // namespace oribi::backend
