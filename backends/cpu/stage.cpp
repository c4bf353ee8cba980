#include "stage.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace oribi::cpu {
namespace {

/// A task shorter than this costs more to hand over than to run.
constexpr double task_cycles = 6000;
/// Stages that take less than this together gain less from a second core than they lose in passing values to it.
constexpr double program_cycles = 160000;
/// More tasks than threads even out their differences in speed.
constexpr Index tasks_per_thread = 4;
/// Each stage of a chain is compared with all the others, and one more cut among so many costs nothing.
constexpr std::size_t longest_chain = 128;

Index whole_lines(Index floats) { return round_up(floats, 16); }

/// Holds a stage's place among the kernels until it joins a chain.
struct WaitingStage {
  Stage stage;
  void operator()(const Launch& /*launch*/) const { throw std::logic_error(stage.name + " is in no chain"); }
};

struct Chain {
  std::vector<Stage> stages;
  Threads threads;
  Index batch = 1, group = 1, tasks = 1, parts = 1, finishing_tasks = 0;
  std::vector<LocalBuffer> locals{};
  BufferView memory{};
  Index slot_floats = 0, scratch_offset = 0;
  std::vector<Index> kept_offsets{};

  void operator()(const Launch& launch) const {
    threads.run(tasks, [&](Index task, Index slot) {
      float* const own = launch.data<float>(memory) + slot * slot_floats;
      const Range samples = Range{0, batch}.part(task / parts, tasks / parts);
      Slice slice{.launch = &launch,
                  .batch = batch,
                  .part = task % parts,
                  .parts = parts,
                  .chunk = task,
                  .scratch = own + scratch_offset,
                  .locals = locals,
                  .local_memory = own};
      for (Index first = samples.begin; first < samples.end; first += group) {
        slice.samples = {first, std::min(first + group, samples.end)};
        slice.opens = first == samples.begin;
        slice.closes = slice.samples.end == samples.end;
        for (std::size_t i = 0; i < stages.size(); ++i) {
          slice.kept = own + kept_offsets[i];
          stages[i].run(slice);
        }
      }
    });
    threads.run(finishing_tasks, [&](Index task, Index /*slot*/) {
      auto stage = stages.begin();
      for (; task >= stage->finishing_tasks; ++stage) task -= stage->finishing_tasks;
      stage->finish(launch, task);
    });
  }
};

bool has_buffer(const std::vector<BufferView>& operands, const BufferView& operand) {
  return operand.buffer >= 0 && std::ranges::find(operands, operand.buffer, &BufferView::buffer) != operands.end();
}

bool overlap(const std::vector<BufferView>& first, const std::vector<BufferView>& second) {
  return std::ranges::any_of(first, [&](const BufferView& operand) { return has_buffer(second, operand); });
}

/// Whether two stages see the same share of the same bytes for each sample wherever they meet.
bool agree(const std::vector<BufferView>& first, const std::vector<BufferView>& second) {
  return std::ranges::all_of(first, [&](const BufferView& a) {
    return std::ranges::all_of(second, [&](const BufferView& b) {
      return a.buffer < 0 || a.buffer != b.buffer || (a.offset == b.offset && a.bytes() == b.bytes());
    });
  });
}

/// Whether running the two in turns, a few samples at a time, lets `reader` see what it would see otherwise.
bool may_interleave(const Stage& writer, const Stage& reader) {
  const auto touches = [&](const std::vector<BufferView>& written) {
    return overlap(written, reader.reads) || overlap(written, reader.writes);
  };
  return !touches(writer.writes) && !touches(writer.sample_writes) && !overlap(writer.writes, reader.sample_reads) &&
         agree(writer.sample_writes, reader.sample_reads) && agree(writer.sample_writes, reader.sample_writes);
}

/// How often the kernels read each of the graph's buffers.
std::vector<Index> count_readers(ProgramBuilder& builder) {
  std::vector<Index> counts(builder.buffer_count());
  for (const Kernel& kernel : builder.kernels()) {
    for (const BufferView& operand : kernel.reads) {
      if (operand.buffer >= 0 && operand.buffer < builder.buffer_count()) ++counts[operand.buffer];
    }
  }
  return counts;
}

/// A kernel may go to the source of an operand, and leave the stage that computes it without a reader.
void drop_unread_stages(ProgramBuilder& builder) {
  const auto matters = [&builder, readers = count_readers(builder)](const BufferView& operand) {
    return operand.buffer >= builder.buffer_count() ||
           (operand.buffer >= 0 && (readers[operand.buffer] > 0 || !builder.is_internal(operand)));
  };
  std::erase_if(builder.kernels(), [&](const Kernel& kernel) {
    return kernel.run.target<WaitingStage>() != nullptr && std::ranges::none_of(kernel.writes, std::cref(matters));
  });
}

class ChainMaker {
 public:
  ChainMaker(ProgramBuilder& builder, const std::vector<Kernel>& kernels)
      : builder_(&builder), threads_(threads_of(builder)), reader_counts_(count_readers(builder)) {
    double cycles = 0;
    int stages = 0;
    for (const Kernel& kernel : kernels) {
      if (const auto* const waiting = kernel.run.target<WaitingStage>()) {
        cycles += waiting->stage.cycles;
        ++stages;
      }
    }
    if (cycles < program_cycles) threads_ = Threads(1);
    usual_threads_ = threads_for(cycles / std::max(stages, 1));
  }

  void add(Kernel kernel) {
    auto* const waiting = kernel.run.target<WaitingStage>();
    if (waiting == nullptr) {
      // One that has nothing to do with the open chain, such as the packing of weights, goes in front of it.
      if (overlap(kernel.writes, open_.reads) || overlap(kernel.writes, open_.writes) ||
          overlap(kernel.reads, open_.writes)) {
        close();
      }
      done_.push_back(std::move(kernel));
      return;
    }
    if (!accepts(waiting->stage)) close();
    open_.name.append(stages_.empty() ? "" : " > ").append(kernel.name);
    open_.reads.insert(open_.reads.end(), kernel.reads.begin(), kernel.reads.end());
    open_.writes.insert(open_.writes.end(), kernel.writes.begin(), kernel.writes.end());
    open_.flops += kernel.flops;
    chunks_ = std::max(chunks_, waiting->stage.chunks);
    stages_.push_back(std::move(waiting->stage));
  }

  std::vector<Kernel> finish() {
    close();
    return std::move(done_);
  }

 private:
  Index threads_for(double cycles) const {
    return std::clamp<Index>(static_cast<Index>(cycles / task_cycles), 1, threads_.count());
  }

  /// Whether whole samples keep all threads about equally busy.
  bool samples_suffice(Index samples) const {
    return samples % threads_.count() == 0 || samples >= tasks_per_thread * threads_.count();
  }

  bool accepts(const Stage& stage) const {
    if (stages_.empty()) return true;
    if (stages_.size() == longest_chain) return false;
    const Index chunks = std::max(chunks_, stage.chunks);
    if (stage.samples != stages_.front().samples || chunks > stage.samples) return false;
    if (stage.chunks != 0 && chunks_ != 0 && stage.chunks != chunks_) return false;
    const bool both_sum = chunks_ != 0 && stage.chunks != 0;
    if (!both_sum && !samples_suffice(chunks != 0 ? chunks : stage.samples)) return false;
    return std::ranges::all_of(
        stages_, [&](const Stage& other) { return may_interleave(other, stage) && may_interleave(stage, other); });
  }

  /// No result depends on this cut, but for those of summing stages, whose chunks it keeps.
  void cut_into_tasks(Chain& chain) const {
    double cycles = 0;
    Index largest = 1;
    for (const Stage& stage : stages_) {
      cycles += stage.cycles;
      chain.group = std::max(chain.group, stage.group);
      for (const BufferView& operand : stage.sample_writes) largest = std::max(largest, operand.size() / chain.batch);
    }
    // Small samples share the cost of the calls. By the largest array, so that a small last one pushes none out of
    // cache.
    chain.group = std::max(chain.group, group_for(cached_elements, largest));
    // Even a light stage is cut like its neighbours: fetching values from another core's cache would cost more.
    const Index threads = std::max(threads_for(cycles), cycles > task_cycles / 4 ? usual_threads_ : 1);
    chain.threads = Threads(static_cast<int>(threads));
    if (chunks_ != 0) {
      chain.tasks = chunks_;
      chain.parts = ceil_div(chunks_, chain.batch);
    } else if (stages_.size() == 1 && chain.batch % threads != 0 && chain.batch < tasks_per_thread * threads) {
      chain.parts = std::min(stages_.front().most_parts, threads / std::gcd(threads, chain.batch));
      chain.tasks = chain.batch * chain.parts;
    } else {
      const Index rounds = std::clamp<Index>(chain.batch / (threads * chain.group), 1, 4 * tasks_per_thread);
      chain.tasks = std::min(chain.batch, threads * rounds);
    }
  }

  /// Gives each buffer that nothing else reads a place among those that are live with it. Returns their floats.
  Index place_locals(Chain& chain) {
    struct Live {
      Range floats;
      std::size_t last_stage;
    };
    const Index samples = std::min(chain.group, ceil_div(chain.batch, chain.tasks / chain.parts));
    std::vector<Live> live;
    Index end = 0;
    for (std::size_t i = 0; stages_.size() > 1 && i < stages_.size(); ++i) {
      std::erase_if(live, [&](const Live& other) { return other.last_stage < i; });
      for (const BufferView& written : stages_[i].sample_writes) {
        if (written.buffer < 0 || !builder_->is_internal(written) ||
            std::ranges::count(open_.reads, written.buffer, &BufferView::buffer) != reader_counts_[written.buffer]) {
          continue;
        }
        std::size_t last = stages_.size() - 1;
        while (last > i && !has_buffer(stages_[last].sample_reads, written)) --last;
        const Index floats = whole_lines(ceil_div(written.bytes() / chain.batch * samples, sizeof(float)));
        Index offset = 0;
        auto next = live.begin();
        for (; next != live.end() && offset + floats > next->floats.begin; ++next) offset = next->floats.end;
        live.insert(next, {{offset, offset + floats}, last});
        end = std::max(end, offset + floats);
        chain.locals.push_back({written.buffer, offset});
      }
    }
    for (const LocalBuffer& local : chain.locals) {
      const auto is_local = [&](const BufferView& operand) { return operand.buffer == local.buffer; };
      std::erase_if(open_.reads, is_local);
      std::erase_if(open_.writes, is_local);
    }
    return end;
  }

  void close() {
    if (stages_.empty()) return;
    Chain chain{{}, threads_, stages_.front().samples};
    cut_into_tasks(chain);
    chain.scratch_offset = place_locals(chain);
    Index scratch = 0;
    for (const Stage& stage : stages_) {
      chain.finishing_tasks += stage.finishing_tasks;
      chain.kept_offsets.push_back(chain.scratch_offset);
      chain.scratch_offset += whole_lines(stage.kept_floats);
      scratch = std::max(scratch, stage.scratch_floats);
    }
    chain.slot_floats = whole_lines(chain.scratch_offset + scratch);
    chain.memory = builder_->scratch(Type::float32, chain.threads.slots(chain.tasks) * chain.slot_floats);
    chain.stages = std::exchange(stages_, {});
    open_.writes.push_back(chain.memory);
    open_.run = std::move(chain);
    done_.push_back(std::exchange(open_, {}));
    chunks_ = 0;
  }

  ProgramBuilder* builder_;
  Threads threads_;
  Index usual_threads_ = 1;
  std::vector<Index> reader_counts_;
  std::vector<Kernel> done_;
  Kernel open_;
  std::vector<Stage> stages_;
  Index chunks_ = 0;
};

}  // namespace

void* Slice::start_of(const BufferView& operand) const {
  if (operand.buffer < 0) return nullptr;
  for (const LocalBuffer& local : locals) {
    if (local.buffer == operand.buffer) return local_memory + local.offset;
  }
  return launch->data<char>(operand) + (samples.begin == 0 ? 0 : operand.bytes() / batch * samples.begin);
}

Index group_for(Index wanted, Index each) {
  return static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(ceil_div(wanted, each))));
}

Stage elementwise_stage(std::string name, Index samples, Index size) {
  constexpr Index worth_a_call = 512;
  constexpr double cycles_per_element = 0.4;
  return {.name = std::move(name),
          .samples = samples,
          .most_parts = ceil_div(size / samples, worth_a_call),
          .cycles = cycles_per_element * static_cast<double>(size)};
}

Kernel kernel_of(const Stage& stage, Run run) {
  Kernel kernel{stage.name, stage.reads, stage.writes, std::move(run), stage.flops};
  kernel.reads.insert(kernel.reads.end(), stage.sample_reads.begin(), stage.sample_reads.end());
  kernel.writes.insert(kernel.writes.end(), stage.sample_writes.begin(), stage.sample_writes.end());
  return kernel;
}

void emit(ProgramBuilder& builder, Stage stage) {
  Kernel kernel = kernel_of(stage, {});
  kernel.run = WaitingStage{std::move(stage)};
  builder.emit(std::move(kernel));
}

void join_stages(ProgramBuilder& builder) {
  drop_unread_stages(builder);
  ChainMaker maker(builder, builder.kernels());
  for (Kernel& kernel : builder.kernels()) maker.add(std::move(kernel));
  builder.kernels() = maker.finish();
}

}  // namespace oribi::cpu
