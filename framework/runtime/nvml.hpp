// What NVIDIA's management library tells. It sees every card, whatever CUDA_VISIBLE_DEVICES says.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace oribi::detail {

struct MemoryHolder {
  std::int64_t process = 0;
  std::string name{};      ///< Empty if unknown.
  std::int64_t bytes = 0;  ///< Negative if unknown.
};

struct CardMemory {
  std::int64_t free_bytes = 0;
  std::int64_t total_bytes = 0;
  std::vector<MemoryHolder> holders{};  ///< Other processes, the largest first.
};

// Each gives nothing without NVML.
std::optional<int> installed_card_count();
std::optional<CardMemory> card_memory(const std::string& pci_address);

}  // namespace oribi::detail
