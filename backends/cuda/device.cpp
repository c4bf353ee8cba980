// The CUDA device, and the module's entry point.
#include "oribi/backend/device.hpp"

#include <nvtx3/nvToolsExt.h>

#include "libraries/diagnoses.hpp"
#include "libraries/nccl.hpp"
#include "libraries/nvml.hpp"
#include "lowering/lowering.hpp"
#include "oribi/backend/sequence_kernels.hpp"
#include "oribi/backend/shared_library.hpp"
#include "replay_graph.hpp"
#include "timing.hpp"

namespace oribi::cuda {
namespace {

cudaDeviceProp properties_of(int index) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, index), "to describe the GPU");
  return properties;
}

std::string cudnn_description(const Options& options) {
  if (options.cudnn == Cudnn::off) return "cuDNN off";
  check_cudnn_is_there(options);
  if (const std::string problem = CudnnProvider::problem(); !problem.empty()) return "no cuDNN: " + problem;
  return "cuDNN " + CudnnProvider::version() + (options.cudnn == Cudnn::on ? " on" : " auto");
}

/// Names a stretch of time in NVIDIA's profilers; without one attached it costs next to nothing.
class ProfilerRange {
 public:
  explicit ProfilerRange(const char* name) { nvtxRangePushA(name); }
  ProfilerRange(const ProfilerRange&) = delete;
  ProfilerRange& operator=(const ProfilerRange&) = delete;
  ~ProfilerRange() { nvtxRangePop(); }
};

class CudaDevice : public Device {
 public:
  static int count() {
    int devices = 0;
    check(cudaGetDeviceCount(&devices), "to count the GPUs");
    return devices;
  }

  static DeviceFacts facts(int index) {
    const cudaDeviceProp card = properties_of(index);
    return {"cuda:" + std::to_string(index), card.name, static_cast<std::int64_t>(card.totalGlobalMem),
            std::to_string(card.major) + "." + std::to_string(card.minor), true};
  }

  static void inspect(const Inspection& inspection) { inspect_libraries(inspection); }

  CudaDevice(int index, const Host& host)
      : index_(index), providers_(properties_of(index).name, CompileCache::of_user(host.cache_directory)) {
    const std::jthread meanwhile = Jit::load_compiler();
    CudaDevice::activate();
    card_ = hardware();  // Fails now, and not in the first step, if this build cannot run here.
    if (card_.is_held_back()) host.notice(older_code_diagnosis(card_.card, card_.code).c_str());
  }

  void activate() override { check(cudaSetDevice(index_), "to open the GPU"); }

  std::string describe(const Options& options) override {
    const bool lacks_precision = options.precision != Precision::fp32 && !hardware().has_tensor_cores();
    const char* lack = hardware().is_held_back() ? ", for which this build only has fp32" : ", which only has fp32";
    return providers_.card + (lacks_precision ? lack : "") + ", CUDA " + cuda_version_text(CUDART_VERSION) + ", " +
           CublasProvider::describe() + ", " + cudnn_description(options);
  }

  Usage usage() override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "to measure its memory");
    return {static_cast<std::int64_t>(free), static_cast<std::int64_t>(total), utilization(index_)};
  }

  void* allocate(std::int64_t bytes, bool pinned) override {
    void* memory = nullptr;
    check(pinned ? cudaMallocHost(&memory, bytes) : cudaMalloc(&memory, bytes),
          pinned ? "to pin host memory" : "to allocate");
    return memory;
  }
  void release(void* memory, bool pinned) override {
    check(pinned ? cudaFreeHost(memory) : cudaFree(memory), "to free memory");
  }

  void upload(void* stream, Address to, const void* from, std::int64_t bytes) override {
    check(cudaMemcpyAsync(pointer(to), from, bytes, cudaMemcpyHostToDevice, as_stream(stream)), "to copy to the GPU");
  }
  void download(void* stream, void* to, Address from, std::int64_t bytes) override {
    check(cudaMemcpyAsync(to, pointer(from), bytes, cudaMemcpyDeviceToHost, as_stream(stream)), "to copy from the GPU");
  }

  void* create_stream() override { return make_stream().release(); }
  void destroy_stream(void* stream) override { check(cudaStreamDestroy(as_stream(stream)), "to destroy a stream"); }
  void wait_stream(void* stream) override { check(cudaStreamSynchronize(as_stream(stream)), "while running kernels"); }

  void* create_event() override {
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "to create an event");
    return event;
  }
  void destroy_event(void* event) override { check(cudaEventDestroy(as_event(event)), "to destroy an event"); }
  void record_event(void* stream, void* event) override {
    check(cudaEventRecord(as_event(event), as_stream(stream)), "to record an event");
  }
  void wait_event(void* stream, void* event) override {
    check(stream == nullptr ? cudaEventSynchronize(as_event(event))
                            : cudaStreamWaitEvent(as_stream(stream), as_event(event)),
          "while running kernels");
  }

  bool claims(const Node& composite, Precision precision) const noexcept override {
    return has_sequence_kernel(composite) || has_recurrent_product(composite, precision, card_);
  }
  bool has_bfloat16() const noexcept override { return card_.has_tensor_cores(); }

  std::unique_ptr<Program> compile(const Graph& graph, const Options& options) override {
    const ProfilerRange range("oribi: compile");
    return cuda::compile(graph, options, providers_);
  }

  void run(const Program& program, const Launch& launch) override {
    for (const Kernel& kernel : program.kernels()) {
      const ProfilerRange range(kernel.name.c_str());
      if (!kernel.once) kernel.run(launch);
    }
  }

  void* capture(const Program& program, const Launch& launch) override {
    const ProfilerRange range("oribi: capture");
    return program.kernels().empty() ? nullptr : new ReplayGraph(program, launch.addresses);
  }
  void replay(void* stream, void* captured, std::int64_t times) override {
    const ProfilerRange range("oribi: replay");
    static_cast<ReplayGraph*>(captured)->launch(as_stream(stream), times);
  }
  void destroy_capture(void* captured) override { delete static_cast<ReplayGraph*>(captured); }

  double time_kernel(const Kernel& kernel, const Address* addresses) override {
    return time_kernels({kernel}, addresses);
  }

  Connection connect(const Ranks& ranks) override { return connect_by_nccl(ranks); }

 private:
  static void* pointer(Address address) { return static_cast<char*>(address.memory) + address.offset; }
  static cudaStream_t as_stream(void* stream) { return static_cast<cudaStream_t>(stream); }
  static cudaEvent_t as_event(void* event) { return static_cast<cudaEvent_t>(event); }

  int index_;
  Hardware card_;
  Providers providers_;
};

}  // namespace
}  // namespace oribi::cuda

extern "C" ORIBI_MODULE_EXPORT const oribi::backend::Table* oribi_backend(std::uint32_t version) {
  static const oribi::backend::Table table = oribi::backend::make_table<oribi::cuda::CudaDevice>(false);
  return version == oribi::backend::abi_version ? &table : nullptr;
}
