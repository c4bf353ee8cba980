#include "libraries/nvml.hpp"

#include <array>

#include "libraries/loading.hpp"
#include "runtime.hpp"

namespace oribi::cuda {
namespace {

/// Declared here because NVML's header comes in a package of its own. Each function returns 0 for success.
struct NvmlApi {
  struct Rates {
    unsigned gpu, memory;
  };

  NvmlApi() {
    const SharedLibrary library({library_name("libnvidia-ml.so.1", "nvml.dll")});
    int (*initialize)() = nullptr;
    library.bind("nvmlInit_v2", initialize);
    library.bind("nvmlDeviceGetHandleByPciBusId_v2", find_card);
    library.bind("nvmlDeviceGetUtilizationRates", read_rates);
    if (initialize() != 0) throw std::runtime_error("NVML does not start");
  }

  int (*find_card)(const char*, void**) = nullptr;
  int (*read_rates)(void*, Rates*) = nullptr;
};

}  // namespace

double utilization(int device) {
  const NvmlApi* nvml = Loaded<NvmlApi>::instance().get();
  // By bus address, since NVML numbers cards in its own way.
  std::array<char, 32> bus{};
  void* card = nullptr;
  NvmlApi::Rates rates{};
  const bool known = nvml != nullptr && cudaDeviceGetPCIBusId(bus.data(), bus.size(), device) == cudaSuccess &&
                     nvml->find_card(bus.data(), &card) == 0 && nvml->read_rates(card, &rates) == 0;
  return known ? rates.gpu / 100.0 : -1;
}

}  // namespace oribi::cuda
