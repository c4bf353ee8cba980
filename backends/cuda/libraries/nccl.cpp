#include "libraries/nccl.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <vector>

#include "libraries/loading.hpp"

namespace oribi::cuda {
namespace {

/// Declared here because NCCL's header comes in a package of its own. Each function returns 0 for success.
struct NcclApi {
  struct Id {
    std::array<char, 128> bytes;
  };
  static constexpr int float32 = 7;
  static constexpr int float64 = 8;
  static constexpr int sum = 0;

  NcclApi() {
    const SharedLibrary library = load_nvidia_library("libnccl.so.2");
    library.bind("ncclGetVersion", get_version);
    library.bind("ncclGetErrorString", error_text);
    library.bind("ncclGetUniqueId", make_id);
    library.bind("ncclCommInitRank", join);
    library.bind("ncclAllReduce", all_reduce);
  }

  std::string name() const {
    int version = 0;
    get_version(&version);
    return "NCCL " + std::to_string(version / 10000) + "." + std::to_string(version / 100 % 100);
  }
  std::string problem_of(int result) const {
    return result == 0 ? "" : std::string(error_text(result)) + " (NCCL_DEBUG=WARN tells more)";
  }

  int (*get_version)(int*) = nullptr;
  const char* (*error_text)(int) = nullptr;
  int (*make_id)(Id*) = nullptr;
  int (*join)(void**, int, Id, int) = nullptr;
  int (*all_reduce)(const void*, void*, std::size_t, int, int, void*, cudaStream_t) = nullptr;
};

template <class T>
std::vector<T> of_each_rank(const Ranks& ranks, const T& own) {
  std::vector<T> all(ranks.count);
  ranks.gather(&own, all.data(), sizeof(T));
  return all;
}

using ShortText = std::array<char, 512>;

ShortText short_text(const std::string& text) {
  ShortText cut{};
  text.copy(cut.data(), cut.size() - 1);
  return cut;
}

/// The first problem that any rank has, or "". So all ranks go the same way.
std::string problem_on_any_rank(const Ranks& ranks, const std::string& failure, const std::string& own) {
  const std::vector<ShortText> all = of_each_rank(ranks, short_text(own));
  const auto found = std::ranges::find_if(all, [](const ShortText& text) { return text.front() != '\0'; });
  return found == all.end() ? "" : failure + " on rank " + std::to_string(found - all.begin()) + ": " + found->data();
}

/// NCCL refuses two ranks on one GPU of one host, and lets the user say which ranks are on one host.
std::string shared_gpu(const Ranks& ranks, int device) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device), "to describe the GPU");
  const std::string card(properties.uuid.bytes, sizeof(properties.uuid.bytes));
  const std::vector<ShortText> all = of_each_rank(ranks, short_text(card + environment("NCCL_HOSTID").value_or("")));
  for (auto later = all.begin(); later != all.end(); ++later) {
    const auto earlier = std::find(all.begin(), later, *later);
    if (earlier == later) continue;
    return "ranks " + std::to_string(earlier - all.begin()) + " and " + std::to_string(later - all.begin()) +
           " share a GPU";
  }
  return "";
}

}  // namespace

Connection connect_by_nccl(const Ranks& ranks) {
  int device = 0;
  check(cudaGetDevice(&device), "to name its device");
  if (std::string problem = shared_gpu(ranks, device); !problem.empty()) return {nullptr, problem};
  const Loaded<NcclApi>& loaded = Loaded<NcclApi>::instance();
  std::string problem = problem_on_any_rank(ranks, "NCCL does not load", loaded.problem());
  if (!problem.empty()) return {nullptr, problem};
  const NcclApi& nccl = *loaded.get();

  // Making a communicator takes seconds, so one serves every `fit` on the same GPUs.
  static auto& links = *new std::map<std::vector<int>, void*>;
  void*& link = links[of_each_rank(ranks, device)];
  if (link != nullptr) return {link, nccl.name()};

  NcclApi::Id id{};
  problem =
      problem_on_any_rank(ranks, "NCCL does not start", ranks.rank == 0 ? nccl.problem_of(nccl.make_id(&id)) : "");
  if (!problem.empty()) return {nullptr, problem};
  void* joined = nullptr;
  const int result = nccl.join(&joined, ranks.count, of_each_rank(ranks, id).front(), ranks.rank);
  problem = problem_on_any_rank(ranks, "NCCL does not connect", nccl.problem_of(result));
  if (!problem.empty()) return {nullptr, problem};
  link = joined;
  return {link, nccl.name()};
}

void launch_nccl_sum(const AllReduce& sum, void* values, cudaStream_t stream) {
  const NcclApi& nccl = *Loaded<NcclApi>::instance().get();
  const int type = sum.type == Type::float64 ? NcclApi::float64 : NcclApi::float32;
  const int result = nccl.all_reduce(values, values, sum.count, type, NcclApi::sum, sum.link, stream);
  if (result != 0) throw std::runtime_error("NCCL failed to sum the gradients: " + nccl.problem_of(result));
}

}  // namespace oribi::cuda
