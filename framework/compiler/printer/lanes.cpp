#include "lanes.hpp"

#include <algorithm>

namespace oribi::backend::printer {
namespace {

using enum Lanes;

Lanes along(const Path& path, Lanes index, int width) {
  if (index == varying) return varying;
  const auto is_whole = [&](const Path::Axis& axis) { return axis.stride % width == 0; };
  const bool rest_is_aligned = path.start % width == 0 && std::all_of(path.axes.begin() + 1, path.axes.end(), is_whole);
  const Path::Axis& first = path.axes.front();
  if (index != ramp) return rest_is_aligned && is_whole(first) ? aligned : uniform;
  if (first.length % width != 0 && path.axes.size() > 1) return varying;
  if (first.stride == 0) return rest_is_aligned ? aligned : uniform;
  return first.stride == 1 && rest_is_aligned ? ramp : varying;
}

Lanes combined(Binary kind, Lanes a, Lanes b) {
  const auto [least, most] = std::minmax(a, b);
  if (kind == Binary::add && least == aligned) return most;
  if (kind == Binary::multiply && least == aligned && most <= uniform) return aligned;
  return most <= uniform ? uniform : varying;
}

}  // namespace

std::vector<Lanes> lanes_of(const Expression& expression, int width, bool packs_positions) {
  std::vector<Lanes> all;
  const auto of = [&](const Instruction& step) {
    std::array<Lanes, 3> given{};
    std::ranges::transform(step.operands, given.begin(),
                           [&](int operand) { return operand < 0 ? aligned : all[operand]; });
    const Lanes plain = std::ranges::max(given) <= uniform ? uniform : varying;
    switch (step.code) {
      case Code::element:
        return ramp;
      case Code::row:
        return packs_positions ? uniform : ramp;
      case Code::position:
        return packs_positions ? ramp : uniform;
      case Code::result:
        return varying;
      case Code::reduce:
        return packs_positions ? uniform : varying;
      case Code::constant:
        return step.type == Type::index && step.detail % width == 0 ? aligned : uniform;
      case Code::remap:
        return along(expression.paths[step.detail], given[0], width);
      case Code::within:
        return given[0] == ramp && given[1] == aligned ? uniform : plain;
      case Code::guard:
        return given[1] <= uniform ? given[0] : varying;
      case Code::binary:
        return step.type == Type::index ? combined(static_cast<Binary>(step.detail), given[0], given[1]) : plain;
      default:
        return plain;
    }
  };
  for (const Instruction& step : expression.code) all.push_back(width == 1 ? uniform : of(step));
  return all;
}

}  // namespace oribi::backend::printer
