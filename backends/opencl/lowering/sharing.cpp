// OpenCL has no graphs, and a queue runs one kernel at a time. So tasks that could run side by side become one kernel,
// whose work-groups each pick their task.
#include <algorithm>

#include "launches.hpp"
#include "lowering/lowering.hpp"

namespace oribi::opencl {
namespace {

const Task* task_of(const Kernel& kernel) {
  const auto* pending = kernel.run.target<PendingTask>();
  return pending == nullptr ? nullptr : &pending->task;
}

bool share_bytes(const std::vector<BufferView>& some, const std::vector<BufferView>& others) {
  const auto overlap = [](const BufferView& a, const BufferView& b) {
    return a.buffer >= 0 && a.buffer == b.buffer && a.offset < b.offset + b.bytes() && b.offset < a.offset + a.bytes();
  };
  return std::ranges::find_first_of(some, others, overlap) != some.end();
}

/// A task that writes much memory gains nothing from company, and must not start early: its results would last longer.
bool is_sociable(const Kernel& kernel, const Hardware& hardware) {
  constexpr std::int64_t most_bytes = 32 << 20;
  const Task* task = task_of(kernel);
  if (task == nullptr) return false;
  // On PoCL 3.1's CPU device, a task with barriers gives wrong results inside a branch.
  if (task->local_bytes > 0 && !hardware.facts.is_gpu) return false;
  std::int64_t bytes = 0;
  for (const BufferView& written : kernel.writes) bytes += written.bytes();
  return bytes <= most_bytes;
}

struct Company {
  Kernel kernel;  ///< With the names and operands of all members.
  std::vector<const Task*> tasks;
  bool is_open;

  bool must_precede(const Kernel& later) const {
    return share_bytes(kernel.writes, later.reads) || share_bytes(kernel.writes, later.writes) ||
           share_bytes(kernel.reads, later.writes);
  }

  bool has_room_for(const Kernel& other) const {
    std::set<std::int32_t> buffers;
    for (const auto* list : {&kernel.reads, &kernel.writes, &other.reads, &other.writes}) {
      for (const BufferView& operand : *list) buffers.insert(operand.buffer);
    }
    return is_open && 2 * buffers.size() <= most_words;
  }

  void add(const Kernel& other) {
    kernel.name += " | " + other.name;
    kernel.reads.insert(kernel.reads.end(), other.reads.begin(), other.reads.end());
    kernel.writes.insert(kernel.writes.end(), other.writes.begin(), other.writes.end());
    kernel.flops += other.flops;
    tasks.push_back(task_of(other));
  }
};

/// Each kernel joins the earliest launch that it can.
std::vector<Company> gather_companies(const std::vector<Kernel>& kernels, const Hardware& hardware, bool may_share) {
  std::vector<Company> companies;
  for (const Kernel& kernel : kernels) {
    const bool joins = may_share && is_sociable(kernel, hardware);
    constexpr std::size_t farthest = 64;
    const auto last = companies.rbegin() + static_cast<std::ptrdiff_t>(std::min(farthest, companies.size()));
    Company* host = nullptr;
    for (auto other = companies.rbegin(); joins && other != last && !other->must_precede(kernel); ++other) {
      if (other->has_room_for(kernel)) host = &*other;
    }
    if (host != nullptr) {
      host->add(kernel);
    } else {
      companies.push_back({kernel, {task_of(kernel)}, joins});
    }
  }
  return companies;
}

}  // namespace

std::vector<Kernel> make_launches(const std::vector<Kernel>& kernels, const Lowering& lowering, bool specialized) {
  std::vector<Company> companies = gather_companies(kernels, lowering.hardware, specialized);
  std::vector<std::string> texts;
  std::vector<Signature> signatures;
  for (Company& company : companies) {
    if (company.tasks.front() == nullptr) continue;
    // The longest work-groups start first, so that the short ones fill the gaps at the end.
    const auto work = [](const Task* task) { return task->flops / static_cast<double>(task->groups); };
    std::ranges::stable_sort(company.tasks, std::greater(), work);
    ProgramText source = write_source(company.tasks, lowering.hardware, specialized);
    texts.push_back(std::move(source.text));
    signatures.push_back(std::move(source.signature));
  }
  const auto compiled = lowering.compiler.own_kernels(texts);

  std::vector<Kernel> launches;
  std::size_t next = 0;
  for (Company& company : companies) {
    if (company.tasks.front() != nullptr) {
      const auto lanes = static_cast<std::size_t>(lowering.hardware.lanes);
      const auto most = number_info<std::size_t>(api().GetKernelWorkGroupInfo, compiled[next]->shared.get(),
                                                 lowering.hardware.id, CL_KERNEL_WORK_GROUP_SIZE);
      if (most < lanes) throw GroupTooLarge(company.kernel.name, most);
      company.kernel.run = TaskLaunch{compiled[next], std::move(signatures[next]), lanes};
      ++next;
    }
    launches.push_back(std::move(company.kernel));
  }
  return launches;
}

}  // namespace oribi::opencl
