// The OpenCL device, and the module's entry point.
#include "oribi/backend/device.hpp"

#include <array>
#include <chrono>
#include <map>

#include "launches.hpp"
#include "libraries/clblast.hpp"
#include "lowering/lowering.hpp"
#include "memory.hpp"
#include "oribi/backend/sequence_kernels.hpp"
#include "oribi/backend/shared_library.hpp"
#include "thread_exit.hpp"

namespace oribi::opencl {
namespace {

/// It lasts as long as the process, like its device.
cl_context open_context(const Hardware& hardware) {
  if (!hardware.problem.empty()) throw std::runtime_error(hardware.facts.hardware + ": " + hardware.problem);
  const std::array<cl_context_properties, 3> properties{CL_CONTEXT_PLATFORM,
                                                        reinterpret_cast<cl_context_properties>(hardware.platform), 0};
  return create("to open the device", api().CreateContext, properties.data(), 1, &hardware.id, nullptr, nullptr);
}

class OpenclDevice : public Device {
 public:
  static int count() { return static_cast<int>(all_hardware().size()); }
  static DeviceFacts facts(int index) { return all_hardware().at(index).facts; }
  static void inspect(const Inspection& inspection) {
    inspect_platforms(inspection);
    if (loader_finding().severity != Severity::ok) return;
    inspection.begin("CLBlast");
    inspection.add(clblast_finding());
  }

  OpenclDevice(int index, const Host& host)
      : hardware_(all_hardware().at(index)),
        context_(open_context(hardware_)),
        memory_(hardware_, context_),
        compiler_(hardware_, context_, host.cache_directory),
        notices_(host.notice) {}

  std::string describe(const Options& options) override {
    const Finding& clblast = clblast_finding();
    const std::string library = clblast.version.empty() ? "CLBlast" : "CLBlast " + clblast.version;
    return hardware_.facts.hardware + precision_note(options.precision) + ", " + hardware_.facts.capability + ", " +
           hardware_.platform_name + " " + hardware_.driver + ", " +
           (clblast.severity == Severity::ok ? library : "no CLBlast");
  }

  Usage usage() override { return memory_.usage(); }

  void* allocate(std::int64_t bytes, bool pinned) override {
    return pinned ? memory_.pin(bytes) : memory_.allocate(bytes);
  }
  void release(void* memory, bool pinned) override {
    if (!pinned) return memory_.release(static_cast<cl_mem>(memory));
    for (const auto& [handle, stream] : all_streams()) stream->wait();
    memory_.unpin(memory);
  }

  void upload(void* stream, Address to, const void* from, std::int64_t bytes) override {
    check(api().EnqueueWriteBuffer(as_stream(stream).queue(), static_cast<cl_mem>(to.memory), must_block(from),
                                   to.offset, bytes, from, 0, nullptr, nullptr),
          "to copy to the device");
  }
  void download(void* stream, void* to, Address from, std::int64_t bytes) override {
    check(api().EnqueueReadBuffer(as_stream(stream).queue(), static_cast<cl_mem>(from.memory), must_block(to),
                                  from.offset, bytes, to, 0, nullptr, nullptr),
          "to copy from the device");
  }

  void* create_stream() override {
    const auto stream = std::make_shared<Stream>(context_, hardware_.id);
    const std::scoped_lock lock(mutex_);
    return streams_.emplace(stream.get(), stream).first->first;
  }
  void destroy_stream(void* stream) override {
    as_stream(stream).wait();
    const std::scoped_lock lock(mutex_);
    streams_.erase(stream);
  }
  void wait_stream(void* stream) override { as_stream(stream).wait(); }

  // An OpenCL event stands for one command, so each record makes a new one.
  void* create_event() override { return new Owned<cl_event>; }
  void destroy_event(void* event) override { delete static_cast<Owned<cl_event>*>(event); }
  void record_event(void* stream, void* event) override {
    cl_event marker = nullptr;
    check(api().EnqueueMarkerWithWaitList(as_stream(stream).queue(), 0, nullptr, &marker), "to record an event");
    static_cast<Owned<cl_event>*>(event)->reset(marker);
    as_stream(stream).flush();
  }
  void wait_event(void* stream, void* event) override {
    cl_event marker = static_cast<Owned<cl_event>*>(event)->get();
    if (marker == nullptr) return;
    check(stream == nullptr ? api().WaitForEvents(1, &marker)
                            : api().EnqueueBarrierWithWaitList(as_stream(stream).queue(), 1, &marker, nullptr),
          "while running kernels");
  }

  bool claims(const Node& composite, Precision /*precision*/) const noexcept override {
    return hardware_.local_bytes >= 32 << 10 && has_sequence_kernel(composite);
  }

  std::unique_ptr<Program> compile(const Graph& graph, const Options& options) override {
    return opencl::compile(graph, options, hardware_, compiler_, notices_);
  }

  void run(const Program& program, const Launch& launch) override {
    program.run(launch);
    await_at_exit(stream_of(launch).shared_from_this());
  }

  void* capture(const Program& program, const Launch& launch) override {
    return new Capture(program, launch.addresses);
  }
  void replay(void* stream, void* captured, std::int64_t times) override {
    for (std::int64_t i = 0; i < times; ++i) static_cast<Capture*>(captured)->replay(stream);
    as_stream(stream).flush();
    await_at_exit(as_stream(stream).shared_from_this());
  }
  void destroy_capture(void* captured) override { delete static_cast<Capture*>(captured); }

  double time_kernel(const Kernel& kernel, const Address* addresses) override {
    const Program alone({kernel}, {}, 0);
    const Capture captured(alone, addresses);
    Stream stream(context_, hardware_.id);
    const auto seconds_for = [&](int runs) {
      const auto start = std::chrono::steady_clock::now();
      for (int i = 0; i < runs; ++i) captured.replay(&stream);
      stream.wait();
      return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    seconds_for(1);  // A driver may compile at the first launch.
    for (int runs = 1;; runs *= 4) {
      if (const double seconds = seconds_for(runs); seconds > 2e-3) return seconds / runs;
    }
  }

 private:
  static Stream& as_stream(void* stream) { return *static_cast<Stream*>(stream); }
  const char* precision_note(Precision precision) const {
    if (precision != Precision::fp32 && !hardware_.has_tf32) return ", which only has fp32";
    return precision == Precision::bf16 ? ", which has tf32 in place of bf16" : "";
  }
  cl_bool must_block(const void* host) const { return memory_.is_pinned(host) ? CL_FALSE : CL_TRUE; }

  std::map<void*, std::shared_ptr<Stream>> all_streams() {
    const std::scoped_lock lock(mutex_);
    return streams_;
  }

  const Hardware& hardware_;
  cl_context context_;
  Memory memory_;
  Compiler compiler_;
  Notices notices_;
  std::mutex mutex_;
  std::map<void*, std::shared_ptr<Stream>> streams_;
};

}  // namespace
}  // namespace oribi::opencl

extern "C" ORIBI_MODULE_EXPORT const oribi::backend::Table* oribi_backend(std::uint32_t version) {
  static const oribi::backend::Table table = oribi::backend::make_table<oribi::opencl::OpenclDevice>(false);
  return version == oribi::backend::abi_version ? &table : nullptr;
}
