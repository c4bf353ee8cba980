#include "nvml.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <stdexcept>

#include "oribi/backend/shared_library.hpp"
#include "oribi/detail/process.hpp"

namespace oribi::detail {
namespace {

/// Declared here so that the core builds without the toolkit. Each function returns 0 for success.
struct Nvml {
  struct Memory {
    std::uint64_t total, free, used;
  };
  struct Process {
    unsigned id;
    std::uint64_t bytes;  ///< All ones if unknown.
    unsigned gpu_instance, compute_instance;
  };

  Nvml() {
    const backend::SharedLibrary library({backend::library_name("libnvidia-ml.so.1", "nvml.dll")});
    int (*initialize)() = nullptr;
    library.bind("nvmlInit_v2", initialize);
    library.bind("nvmlDeviceGetCount_v2", count_cards);
    library.bind("nvmlDeviceGetHandleByPciBusId_v2", find_card);
    library.bind("nvmlDeviceGetMemoryInfo", read_memory);
    library.try_bind("nvmlDeviceGetComputeRunningProcesses_v3", list_processes);
    library.try_bind("nvmlSystemGetProcessName", name_process);
    if (initialize() != 0) throw std::runtime_error("NVML does not start");
  }

  int (*count_cards)(unsigned*) = nullptr;
  int (*find_card)(const char*, void**) = nullptr;
  int (*read_memory)(void*, Memory*) = nullptr;
  int (*list_processes)(void*, unsigned*, Process*) = nullptr;
  int (*name_process)(unsigned, char*, unsigned) = nullptr;
};

std::optional<Nvml> started_nvml() {
  try {
    return Nvml();
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

std::vector<MemoryHolder> holders_of(const Nvml& nvml, void* card) {
  unsigned count = 256;
  std::vector<Nvml::Process> processes(count);
  if (nvml.list_processes == nullptr || nvml.list_processes(card, &count, processes.data()) != 0) return {};
  processes.resize(count);
  std::vector<MemoryHolder> holders;
  for (const Nvml::Process& process : processes) {
    if (static_cast<int>(process.id) == process_id()) continue;
    std::array<char, 256> name{};
    if (nvml.name_process != nullptr) nvml.name_process(process.id, name.data(), name.size() - 1);
    holders.push_back({process.id, name.data(), static_cast<std::int64_t>(process.bytes)});
  }
  std::ranges::sort(holders, std::greater(), &MemoryHolder::bytes);
  return holders;
}

}  // namespace

std::optional<int> installed_card_count() {
  const std::optional<Nvml> nvml = started_nvml();
  unsigned count = 0;
  if (!nvml || nvml->count_cards(&count) != 0) return std::nullopt;
  return static_cast<int>(count);
}

std::optional<CardMemory> card_memory(const std::string& pci_address) {
  const std::optional<Nvml> nvml = started_nvml();
  void* card = nullptr;
  Nvml::Memory memory{};
  if (!nvml || nvml->find_card(pci_address.c_str(), &card) != 0 || nvml->read_memory(card, &memory) != 0) {
    return std::nullopt;
  }
  return CardMemory{static_cast<std::int64_t>(memory.free), static_cast<std::int64_t>(memory.total),
                    holders_of(*nvml, card)};
}

}  // namespace oribi::detail
