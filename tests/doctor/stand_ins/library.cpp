// Stands in for any of NVIDIA's libraries, or for OpenBLAS. Each copy is healthy, except as the lines "KEY VALUE" in a
// file beside it say, whose name is its own plus ".txt".
#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

int setting(const char* key, int otherwise) {
  Dl_info own{};
  dladdr(reinterpret_cast<void*>(&setting), &own);
  std::array<char, 4200> path{};
  std::snprintf(path.data(), path.size(), "%s.txt", own.dli_fname);
  std::FILE* file = std::fopen(path.data(), "r");
  if (file == nullptr) return otherwise;
  std::array<char, 64> name{};
  for (int value = 0; std::fscanf(file, "%63s %d", name.data(), &value) == 2;) {
    if (std::strcmp(name.data(), key) == 0) otherwise = value;
  }
  std::fclose(file);
  return otherwise;
}

void misbehave() {
  std::puts("chatter on standard output");
  if (setting("abort", 0) != 0) {
    std::fputs("Cannot load symbol\n", stderr);
    std::abort();
  }
  while (setting("hang", 0) != 0) pause();
}

int give(int* result, int value) {
  *result = value;
  return 0;
}

int property(int which, int* value) { return give(value, std::array{93, setting("minor", 1), 0}.at(which)); }

struct Process {
  unsigned id;
  std::uint64_t bytes;
  unsigned gpu_instance, compute_instance;
};

}  // namespace

extern "C" {

int cuInit(unsigned /*flags*/) {
  misbehave();
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  return setting("init", visible != nullptr && std::strcmp(visible, "0") != 0 ? 100 : 0);
}
int cuDriverGetVersion(int* version) { return give(version, setting("cuda", 13000)); }
int cuDeviceGetCount(int* count) { return give(count, setting("cards", 1)); }
int cuDevicePrimaryCtxRetain(void** /*context*/, int /*card*/) { return setting("context", 0); }
int cuDeviceGetName(char* name, int room, int /*card*/) {
  return std::snprintf(name, room, "Stand-in 980") < 0 ? 1 : 0;
}
int cuDeviceGetAttribute(int* value, int which, int card) {
  const int capability = card == 0 ? setting("capability", 86) : 86;
  return give(value, which == 75 ? capability / 10 : capability % 10);
}

int nvmlInit_v2() { return 0; }
int nvmlDeviceGetCount_v2(int* count) { return give(count, setting("cards", 2)); }
int nvmlDeviceGetHandleByPciBusId_v2(const char* /*address*/, void** /*card*/) { return 0; }
int nvmlDeviceGetMemoryInfo(void* /*card*/, std::uint64_t* total_free_used) {
  total_free_used[0] = std::uint64_t{8192} << 20;
  total_free_used[1] = static_cast<std::uint64_t>(setting("free", 8000)) << 20;
  return 0;
}
int nvmlDeviceGetComputeRunningProcesses_v3(void* /*card*/, int* count, Process* processes) {
  processes[0] = {static_cast<unsigned>(getpid()), 1 << 20, 0, 0};
  processes[1] = {9999991, std::uint64_t{100} << 20, 0, 0};
  processes[2] = {9999992, std::uint64_t{8000} << 20, 0, 0};
  return give(count, 3);
}
int nvmlSystemGetProcessName(unsigned /*id*/, char* name, unsigned room) {
  return std::snprintf(name, room, "python") < 0 ? 1 : 0;
}

int cublasGetProperty(int which, int* value) { return property(which, value); }
int cublasLtGetProperty(int which, int* value) { return property(which, value); }
int nvrtcVersion(int* major, int* minor) { return give(major, 93) + give(minor, 0); }

std::size_t cudnnGetVersion() {
  misbehave();
  return setting("version", 991400);
}
std::size_t cudnnGetCudartVersion() { return setting("cuda", 93000); }
int cudnnOpsVersionCheck() { return setting("check", 0); }

void cblas_sgemm() { std::abort(); }
void openblas_set_num_threads(int /*threads*/) {}
const char* openblas_get_config() { return "OpenBLAS 0.3.21 DYNAMIC_ARCH"; }
const char* openblas_get_corename() {
  misbehave();
  return setting("prescott", 0) != 0 ? "Prescott" : "Haswell";
}
}
