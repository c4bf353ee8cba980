#pragma once

#include <array>
#include <vector>

#include "oribi/backend/definitions.hpp"
#include "runtime.hpp"

namespace oribi::cuda {

struct WeightUpdate {
  BufferView weight;
  std::array<BufferView, max_slots> slots;
  PartialSums gradient;
};

struct UpdateArguments {
  static constexpr std::size_t most_weights = 16;

  Update update;
  BufferView step, rate;
  std::vector<WeightUpdate> weights;

  void add_operands_to(Kernel& kernel) const {
    kernel.reads.insert(kernel.reads.end(), {step, rate});
    for (const WeightUpdate& entry : weights) {
      kernel.reads.push_back(entry.gradient.values);
      kernel.writes.insert(kernel.writes.end(), {entry.weight, entry.slots[0], entry.slots[1], entry.slots[2]});
    }
  }
};

void launch_update(const UpdateArguments& arguments, const Launch& launch);

}  // namespace oribi::cuda
