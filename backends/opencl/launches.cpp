#include "launches.hpp"

#include <algorithm>
#include <array>

#include "stream.hpp"

namespace oribi::opencl {

void TaskLaunch::operator()(const Launch& launch) const {
  const std::scoped_lock lock(kernel->mutex);
  set_arguments(kernel->shared.get(), launch);
  enqueue(kernel->shared.get(), stream_of(launch).queue());
}

void TaskLaunch::set_arguments(cl_kernel target, const Launch& launch) const {
  std::array<std::int64_t, most_words> words;
  cl_uint count = 0;
  for (const BufferView& operand : signature.memories) {
    cl_mem memory = memory_of(operand, launch);
    check(api().SetKernelArg(target, count, sizeof(cl_mem), static_cast<void*>(&memory)), "to pass a buffer");
    words.at(count++) = offset_of(operand, launch);
  }
  std::size_t size = count;
  for (const std::int64_t word : signature.words) words.at(size++) = word;
  check(api().SetKernelArg(target, count, size * sizeof(std::int64_t), words.data()), "to pass a kernel's numbers");
}

void TaskLaunch::enqueue(cl_kernel target, cl_command_queue queue) const {
  const std::size_t items = static_cast<std::size_t>(signature.groups) * lanes;
  check(api().EnqueueNDRangeKernel(queue, target, 1, nullptr, &items, &lanes, 0, nullptr, nullptr),
        "to launch a kernel");
}

Capture::Capture(const Program& program, const Address* addresses) {
  std::int32_t buffers = 0;
  for (const KernelInfo& info : program.info().kernels) {
    for (const auto& list : {info.reads, info.writes}) {
      for (const std::int32_t buffer : list) buffers = std::max(buffers, buffer + 1);
    }
  }
  addresses_.assign(addresses, addresses + buffers);
  for (const Kernel& kernel : program.kernels()) {
    Step& step = steps_.emplace_back(Step{&kernel, kernel.run.target<TaskLaunch>(), nullptr});
    if (step.tasks == nullptr) continue;
    step.bound = step.tasks->kernel->copy();
    step.tasks->set_arguments(step.bound.get(), {addresses});
  }
}

void Capture::replay(void* stream) const {
  const Launch launch{addresses_.data(), stream};
  for (const Step& step : steps_) {
    if (step.tasks != nullptr) {
      step.tasks->enqueue(step.bound.get(), stream_of(launch).queue());
    } else {
      step.kernel->run(launch);
    }
  }
}

}  // namespace oribi::opencl
