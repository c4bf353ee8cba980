// What the core and a backend exchange. Plain data and function pointers only, so that a backend can be a module
// built by another compiler. Any change here or in attributes.hpp needs a new abi_revision.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <type_traits>

#if defined(__CUDACC__)
#define ORIBI_HOST_DEVICE __host__ __device__
#else
#define ORIBI_HOST_DEVICE
#endif

namespace oribi::backend {

inline constexpr std::uint32_t abi_revision = 8;
inline constexpr int max_rank = 8;
/// Allocations and planned buffers start on this boundary. An operand that views part of a buffer may not.
inline constexpr std::int64_t alignment = 256;

/// No tensor is bfloat16: autocast gives that type to temporaries of a graph. An index is a value inside an expression.
enum class Type : std::int32_t { float32, float64, int32, int64, uint8, bfloat16, index };

constexpr bool is_float(Type type) { return type == Type::float32 || type == Type::float64 || type == Type::bfloat16; }

constexpr std::int64_t ceil_div(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

constexpr std::int64_t size_of(Type type) {
  if (type == Type::uint8) return 1;
  if (type == Type::bfloat16) return 2;
  return type == Type::float32 || type == Type::int32 ? 4 : 8;
}

/// A dense row-major array inside a buffer; never empty. A reshape is just another operand on the same bytes.
struct BufferView {
  std::int32_t buffer = -1;
  Type type = Type::float32;
  std::int64_t offset = 0;  ///< In bytes.
  std::int64_t rank = 0;
  std::array<std::int64_t, max_rank> dims{};

  std::int64_t size() const {
    std::int64_t count = 1;
    for (std::int64_t axis = 0; axis < rank; ++axis) count *= dims[axis];
    return count;
  }
  std::int64_t bytes() const { return size() * size_of(type); }
  std::int64_t last_dim() const { return rank == 0 ? 1 : dims[rank - 1]; }
};

enum class Op : std::int32_t;
enum class AttributeType : std::int64_t;
/// None for a type that only a backend uses.
template <class T>
inline constexpr AttributeType attribute_type{};

/// Holds one of the types of attributes.hpp.
struct Attributes {
  AttributeType type{};
  std::array<std::int64_t, 20> words{};

  template <class T>
  static Attributes of(const T& value) {
    static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= sizeof(words) && sizeof(T) % 8 == 0);
    Attributes packed{attribute_type<T>};
    std::memcpy(packed.words.data(), &value, sizeof(T));
    return packed;
  }
  template <class T>
  T as() const {
    T value;
    std::memcpy(static_cast<void*>(&value), words.data(), sizeof(T));
    return value;
  }
};

template <class T>
struct List {
  const T* items = nullptr;
  std::int64_t count = 0;

  const T* begin() const { return items; }
  const T* end() const { return items + count; }
  const T& operator[](std::int64_t index) const { return items[index]; }
};

template <class Container>
List<typename Container::value_type> list_of(const Container& items) {
  return {items.data(), static_cast<std::int64_t>(items.size())};
}

struct Node {
  Op op{};
  const char* scope = nullptr;  ///< The layer that it came from, or "".
  List<BufferView> inputs;
  List<BufferView> outputs;
  Attributes attributes;
};

/// An internal buffer is written once, whole, by one node, and a backend may fuse it away. An external one (weights,
/// data, results) outlives the program and may be written in place, so the order of its users matters.
struct Buffer {
  std::int64_t bytes = 0;
  bool external = false;
  bool constant = false;  ///< External, and the same in every run until the next `prepare`.
};

/// Nodes are in program order. The memory is the caller's and is valid only during `compile`.
struct Graph {
  List<Buffer> buffers;
  List<Node> nodes;
};

enum class Precision : std::int32_t { fp32, tf32, bf16 };
enum class Cudnn : std::int32_t { automatic, on, off };

struct Options {
  Precision precision = Precision::fp32;
  Cudnn cudnn = Cudnn::automatic;
  std::int32_t threads = 1;
  bool deterministic = false;  ///< Choose algorithms by rule, never by timing; refuse what cannot repeat its bits.
  bool deterministic_backward_filter = false;
  bool deterministic_backward_data = false;
  std::int64_t spare_bytes = -1;  ///< What the memory limit leaves for timing candidates; negative without a limit.
};

struct KernelInfo {
  const char* name = nullptr;
  List<std::int32_t> reads;  ///< Buffer numbers.
  List<std::int32_t> writes;
  double flops = 0;        ///< Of its convolutions and matrix products.
  std::int64_t bytes = 0;  ///< Of all that it reads and writes, each counted once.
  bool once = false;       ///< It runs in `prepare`, not in `run`. What it writes lasts, and all callers share it.
  /// Of such a kernel, which writes one buffer. Two that have the same, and read the same memory, write the same bytes.
  const char* layout = "";
};

/// What the core needs to plan a program's memory. It lives as long as the program.
struct ProgramInfo {
  List<KernelInfo> kernels;
  List<std::int64_t> scratch_bytes;  ///< The backend's own buffers, numbered after the graph's.
  std::int32_t overlap = 0;          ///< Keep a dead buffer for this many more kernels, so that branches can overlap.
};

/// Memory is an opaque handle plus an offset, because OpenCL's buffers are not pointers.
struct Address {
  void* memory = nullptr;
  std::int64_t offset = 0;
};

struct Usage {
  std::int64_t free_bytes = -1;  ///< Negative where unknown, like the others.
  std::int64_t total_bytes = -1;
  double utilization = -1;                ///< The share of recent time in which a kernel ran.
  std::int64_t largest_block_bytes = -1;  ///< The most that one allocation may take, if the device has such a limit.
};

enum class Status : std::int32_t { ok, failed, out_of_memory };

struct DeviceEntry {
  const char* name = "";  ///< What selects it, such as "cuda:0".
  const char* hardware = "";
  std::int64_t memory_bytes = 0;
  const char* capability = "";  ///< Such as "9.0" or "OpenCL 3.0".
  bool is_gpu = false;
};

/// A note tells of what the machine just lacks, a warning of what works badly, and an error of what is broken.
enum class Severity : std::int32_t { ok, note, warning, error };

/// The state of one library or driver.
struct FindingEntry {
  const char* subject = "";
  Severity severity = Severity::ok;
  const char* version = "";
  const char* path = "";
  const char* cause = "";  ///< Or for a healthy one, anything worth telling. A clause, without a full stop.
  const char* fix = "";
};

struct Inspector {
  void* context = nullptr;
  void (*begin)(void* context, const char* subject) = nullptr;
  void (*add)(void* context, const FindingEntry* finding) = nullptr;
};

/// Services of the core.
struct Host {
  void (*notice)(const char* text) = nullptr;  ///< Tells the user of a choice made for them.
  const char* cache_directory = "";  ///< UTF-8, valid during `open`. It may not exist yet; empty if there is none.
};

/// The processes that train one model together. All of them make the same calls in the same order. A failure ends the
/// job, so none is reported.
struct Ranks {
  std::int32_t rank = 0;
  std::int32_t count = 1;
  /// Puts the `bytes` of each rank into `all`, in the order of the ranks. Only for the thread that trains.
  void (*gather)(const void* own, void* all, std::int64_t bytes) = nullptr;
  /// Has a thread of its own replace floats in host memory by their sum over the ranks.
  void (*begin_sum)(void* values, Type type, std::int64_t count) = nullptr;
  /// Waits until those values hold the sum.
  void (*end_sum)(const void* values) = nullptr;
};

/// Devices, streams, events, programs and captures are the backend's own objects, seen as `void*`.
/// Work on one stream runs in order. Every function may be called from any thread.
struct Table {
  std::uint32_t version;
  bool host_memory;             ///< Memory handles are host pointers and all work is done when a call returns.
  const char* (*last_error)();  ///< Of the calling thread.

  Status (*device_count)(std::int32_t* count);
  /// Without opening the device. The texts last until the thread's next call.
  Status (*device_entry)(std::int32_t index, DeviceEntry* entry);
  /// Loads each library that the backend may use, and reports on it. It needs no device.
  Status (*inspect)(const Inspector* inspector);
  Status (*open)(std::int32_t index, const Host* host, void** device);
  /// The hardware and the library versions that `options` bring in. The text lasts until the thread's next call.
  Status (*describe)(void* device, const Options* options, const char** text);
  Status (*usage)(void* device, Usage* usage);

  /// Pinned memory is host memory that `upload` and `download` reach without waiting.
  Status (*allocate)(void* device, std::int64_t bytes, bool pinned, void** memory);
  Status (*release)(void* device, void* memory, bool pinned);
  /// Host memory that is not pinned is free again when `upload` returns. A download needs a wait before it is read.
  Status (*upload)(void* device, void* stream, Address to, const void* from, std::int64_t bytes);
  Status (*download)(void* device, void* stream, void* to, Address from, std::int64_t bytes);

  Status (*create_stream)(void* device, void** stream);
  Status (*destroy_stream)(void* device, void* stream);
  Status (*wait_stream)(void* device, void* stream);
  Status (*create_event)(void* device, void** event);
  Status (*destroy_event)(void* device, void* event);
  Status (*record_event)(void* device, void* stream, void* event);
  /// Makes `stream` wait for the event, or the calling thread if `stream` is null.
  Status (*wait_event)(void* device, void* stream, void* event);

  /// Whether it has a kernel for this composite op. If not, `compile` gets the op's decomposition.
  bool (*claims)(void* device, const Node* node, Precision precision);
  /// Whether `compile` takes temporaries of that type.
  bool (*has_bfloat16)(void* device);
  /// Fuses nodes into kernels and chooses their algorithms.
  Status (*compile)(void* device, const Graph* graph, const Options* options, void** program, ProgramInfo* info);
  Status (*destroy_program)(void* device, void* program);
  /// Launches those kernels that run once and whose result has an address. Only the buffers that they name need one.
  Status (*prepare)(void* device, void* stream, void* program, const Address* addresses);
  /// Launches each other kernel. `addresses` has one entry for each buffer, scratch included.
  Status (*run)(void* device, void* stream, void* program, const Address* addresses);
  /// Prepares a program for cheap replay at fixed addresses, without running it. Null means "just call run".
  Status (*capture)(void* device, void* stream, void* program, const Address* addresses, void** captured);
  Status (*replay)(void* device, void* stream, void* captured, std::int64_t times);
  Status (*destroy_capture)(void* device, void* captured);
  /// Runs one kernel of a program several times while the device is otherwise idle, and gives the time of one run.
  Status (*time_kernel)(void* device, void* program, std::int64_t kernel, const Address* addresses, double* seconds);
  /// All ranks call this together. It gives the backend's own way to sum between their devices, which lasts, and its
  /// name; or on all of them null, and the reason. The text lasts until the thread's next call.
  Status (*connect)(void* device, const Ranks* ranks, void** link, const char** text);
};

/// A module exports one C function of this type. It returns null if it was built for another abi_version.
using EntryPoint = const Table* (*)(std::uint32_t version);
inline constexpr const char* entry_point_name = "oribi_backend";

}  // namespace oribi::backend
