// Stands in for a GPU, to test the core's side of one. It computes with the CPU backend, but as late as the interface
// allows: queued work runs only when something waits for it. So a missing wait, or a buffer that is used again too
// early, gives a wrong result every time.
#include <cstring>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <vector>

#include "oribi/backend/device.hpp"
#include "oribi/backend/ops.hpp"
#include "oribi/backend/shared_library.hpp"
#include "oribi/cpu/table.hpp"

namespace oribi::stand_in {
namespace {

using namespace backend;

class Stream {
 public:
  void queue(std::function<void()> task) { tasks_.push_back(std::move(task)); }
  std::int64_t queued() const { return done_ + std::ssize(tasks_); }

  void run_until(std::int64_t count) {
    while (done_ < count) {
      const std::function<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      ++done_;
      task();
    }
  }

 private:
  std::deque<std::function<void()>> tasks_;
  std::int64_t done_ = 0;
};

struct Event {
  Stream* stream = nullptr;
  std::int64_t position = 0;

  void reach() const {
    if (stream != nullptr) stream->run_until(position);
  }
};

/// Queued work shares the program, which the core may destroy before the work has run.
struct Work {
  std::shared_ptr<void> program;
  std::vector<Address> addresses;
};

void check_cpu(Status status) {
  if (status != Status::ok) throw std::runtime_error(cpu::table().last_error());
}

class LazyDevice final : public Device {
 public:
  LazyDevice(int /*index*/, const Host& host) { check_cpu(cpu::table().open(0, &host, &cpu_)); }
  static int count() { return 1; }
  static DeviceFacts facts(int /*index*/) { return {"cuda:0", "stand-in", capacity, "9.0", true}; }
  static void inspect(const Inspection& /*inspection*/) {}

  std::string describe(const Options& /*options*/) override { return "stand-in"; }
  Usage usage() override {
    const std::lock_guard lock(mutex_);
    return {capacity - used_, capacity, 0.5};
  }

  void* allocate(std::int64_t bytes, bool pinned) override {
    const std::lock_guard lock(mutex_);
    if (bytes > capacity - (pinned ? 0 : used_)) throw OutOfMemory("the stand-in is full");
    void* memory = nullptr;
    check_cpu(cpu::table().allocate(cpu_, bytes, false, &memory));
    std::memset(memory, 0xFF, bytes);
    (pinned ? pinned_ : on_device_)[static_cast<const char*>(memory)] = bytes;
    if (!pinned) used_ += bytes;
    return memory;
  }

  /// Waits for all work, as a driver does.
  void release(void* memory, bool pinned) override {
    const std::lock_guard lock(mutex_);
    for (Stream& stream : streams_) stream.run_until(stream.queued());
    const auto block = (pinned ? pinned_ : on_device_).extract(static_cast<const char*>(memory));
    if (!pinned) used_ -= block.mapped();
    cpu::table().release(cpu_, memory, false);
  }

  void upload(void* stream, Address to, const void* from, std::int64_t bytes) override {
    const std::lock_guard lock(mutex_);
    char* target = checked(to, bytes);
    const auto* source = static_cast<const char*>(from);
    if (lies_in(pinned_, source, bytes)) return queue(stream, [=] { std::memcpy(target, source, bytes); });
    queue(stream, [=, copy = std::vector(source, source + bytes)] { std::memcpy(target, copy.data(), bytes); });
  }

  void download(void* stream, void* to, Address from, std::int64_t bytes) override {
    const std::lock_guard lock(mutex_);
    queue(stream, [=, source = checked(from, bytes)] { std::memcpy(to, source, bytes); });
  }

  /// A destroyed stream stays in the list, since its work and its events remain valid.
  void* create_stream() override {
    const std::lock_guard lock(mutex_);
    return &streams_.emplace_back();
  }
  void wait_stream(void* handle) override {
    const std::lock_guard lock(mutex_);
    auto* stream = static_cast<Stream*>(handle);
    stream->run_until(stream->queued());
  }

  void* create_event() override { return new Event; }
  void destroy_event(void* event) override { delete static_cast<Event*>(event); }
  void record_event(void* handle, void* event) override {
    const std::lock_guard lock(mutex_);
    auto* stream = static_cast<Stream*>(handle);
    *static_cast<Event*>(event) = {stream, stream->queued()};
  }
  void wait_event(void* stream, void* event) override {
    const std::lock_guard lock(mutex_);
    const Event recorded = *static_cast<Event*>(event);
    if (stream == nullptr) return recorded.reach();
    queue(stream, [recorded] { recorded.reach(); });
  }

  bool claims(const Node& composite, Precision precision) const noexcept override {
    return cpu::table().claims(cpu_, &composite, precision);
  }

  /// The program has the CPU's kernels, for the core to plan memory by, and one more that queues them all.
  std::unique_ptr<Program> compile(const Graph& graph, const Options& options) override {
    void* handle = nullptr;
    ProgramInfo info;
    check_cpu(cpu::table().compile(cpu_, &graph, &options, &handle, &info));
    const std::shared_ptr<void> program(handle, [this](void* done) { cpu::table().destroy_program(cpu_, done); });
    const std::int64_t buffers = graph.buffers.count + info.scratch_bytes.count;

    std::vector<Kernel> kernels = static_cast<Program*>(handle)->kernels();
    kernels.push_back({"launch", {}, {}, [=, this](const Launch& launch) {
                         queue_work(launch.stream, {program, {launch.addresses, launch.addresses + buffers}});
                       }});
    return std::make_unique<Program>(std::move(kernels),
                                     std::vector(info.scratch_bytes.begin(), info.scratch_bytes.end()), 0);
  }

  void prepare(const Program& program, const Launch& launch) override {
    wait_stream(launch.stream);
    program.prepare(launch);
  }
  void run(const Program& program, const Launch& launch) override { program.kernels().back().run(launch); }
  double time_kernel(const Kernel& /*kernel*/, const Address* /*addresses*/) override {
    throw std::runtime_error("the stand-in keeps no time");
  }
  void* capture(const Program& program, const Launch& launch) override {
    auto work = std::make_unique<Work>();
    captured_ = work.get();
    run(program, launch);
    captured_ = nullptr;
    return work.release();
  }
  void replay(void* stream, void* captured, std::int64_t times) override {
    for (std::int64_t i = 0; i < times; ++i) queue_work(stream, *static_cast<Work*>(captured));
  }
  void destroy_capture(void* captured) override { delete static_cast<Work*>(captured); }

 private:
  using Blocks = std::map<const char*, std::int64_t>;
  static constexpr std::int64_t capacity = 128 << 20;

  static bool lies_in(const Blocks& blocks, const char* start, std::int64_t bytes) {
    const auto after = blocks.upper_bound(start);
    return after != blocks.begin() && start + bytes <= std::prev(after)->first + std::prev(after)->second;
  }

  char* checked(Address address, std::int64_t bytes) const {
    char* start = static_cast<char*>(address.memory) + address.offset;
    if (!lies_in(on_device_, start, bytes)) throw std::invalid_argument("a copy lies outside the device's memory");
    return start;
  }

  static void queue(void* stream, std::function<void()> task) { static_cast<Stream*>(stream)->queue(std::move(task)); }

  void queue_work(void* stream, Work work) {
    if (captured_ != nullptr) {
      *captured_ = std::move(work);
      return;
    }
    const std::lock_guard lock(mutex_);
    queue(stream, [this, work = std::move(work)] {
      check_cpu(cpu::table().run(cpu_, nullptr, work.program.get(), work.addresses.data()));
    });
  }

  static inline thread_local Work* captured_ = nullptr;  ///< Takes this thread's launch in place of the stream.
  void* cpu_ = nullptr;
  std::mutex mutex_;
  std::list<Stream> streams_;
  Blocks on_device_, pinned_;
  std::int64_t used_ = 0;
};

}  // namespace
}  // namespace oribi::stand_in

extern "C" ORIBI_MODULE_EXPORT const oribi::backend::Table* oribi_backend(std::uint32_t version) {
  using namespace oribi;
  static const backend::Table table = backend::make_table<stand_in::LazyDevice>(false);
  return version == backend::abi_version ? &table : nullptr;
}
