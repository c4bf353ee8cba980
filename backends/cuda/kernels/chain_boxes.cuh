// How pictures get into a chain's boxes: from global memory, or from the stage that computes them.
//
// A picture has CHAIN_BLOCKS blocks, a cluster. Some of a block's warps are loaders, which first bring in what the
// next phase needs, and then join the workers.
#include "kernels/chain_forms.hpp"
#include "kernels/warp_product.cuh"

namespace oribi::cuda::chain {

extern __shared__ __align__(128) Words chain_shared[];

inline constexpr int blocks = CHAIN_BLOCKS;

__device__ inline unsigned shared_start() { return shared_address(chain_shared); }
__device__ inline int picture() { return blockIdx.x / blocks; }
__device__ inline int rank() { return blockIdx.x % blocks; }
/// Through a shuffle, so that the compiler knows it is one for the warp.
__device__ inline unsigned warp() { return __shfl_sync(full_warp, threadIdx.x / 32, 0); }

/// The shift with which a product in 32 bits divides all numbers below `limit`; 0 if there is none.
constexpr int shift_for(std::uint64_t divisor, std::uint64_t limit) {
  for (int shift = 1; shift < 32; ++shift) {
    const std::uint64_t power = 1ULL << shift;
    const std::uint64_t factor = (power + divisor - 1) / divisor;
    if ((factor * divisor - power) * limit < power && factor * limit < 1ULL << 32) return shift;
  }
  return 0;
}

/// Of a number below `Limit`. The compiler's own ways take two to ten times the instructions.
template <unsigned Divisor, unsigned Limit>
__device__ unsigned quotient(unsigned number) {
  constexpr int shift = shift_for(Divisor, Limit);
  if constexpr (shift == 0 || (Divisor & (Divisor - 1)) == 0) return number / Divisor;
  return number * (((1U << shift) + Divisor - 1) / Divisor) >> shift;
}

template <int First, int Threads>
struct Crew {
  static constexpr int threads = Threads, warps = Threads / 32;

  __device__ static bool is_own() { return warp() - First / 32 < warps; }
  __device__ static unsigned lane() { return threadIdx.x - First; }

  /// Calls `put(item, fetch(item))` for each of the items, with several fetches under way.
  template <int Items, int MostInFlight, class Fetch, class Put>
  __device__ static void move(Fetch fetch, Put put) {
    constexpr int each = (Items + Threads - 1) / Threads;
    constexpr int turns = (each + MostInFlight - 1) / MostInFlight;
    constexpr int in_flight = (each + turns - 1) / turns;
#pragma unroll 1
    for (int turn = 0; turn < turns; ++turn) {
      const unsigned first = lane() + turn * in_flight * Threads;
      decltype(fetch(0U)) fetched[in_flight];
#pragma unroll
      for (int i = 0; i < in_flight; ++i) fetched[i] = fetch(min(first + i * Threads, Items - 1U));
#pragma unroll
      for (int i = 0; i < in_flight; ++i) {
        if (first + i * Threads < Items) put(first + i * Threads, fetched[i]);
      }
    }
  }
};
using Workers = Crew<0, CHAIN_WORKERS>;
using Loaders = Crew<CHAIN_WORKERS, CHAIN_LOADERS>;
using All = Crew<0, CHAIN_WORKERS + CHAIN_LOADERS>;

/// Shared memory starts with a chunk of zeros, one of ones, and the stages' counters.
inline constexpr int ones_start = chunk_bytes, counters_start = 2 * chunk_bytes;

template <class... Arguments>
__device__ void begin(const Arguments&... arguments) {
  if (threadIdx.x < 32)
    store_shared_word(shared_start() + 4 * threadIdx.x, threadIdx.x / 4 == 1 ? bfloat16_pair(1, 1) : 0);
  (read_ahead(arguments), ...);
  // A block's shared memory is there for the others only once it runs.
  if constexpr (blocks > 1) asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// Later kernels would only take up the room of those that run beside this one, if they came sooner.
__device__ inline void admit_later_kernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// The other blocks are only waited for where they store into this one's boxes, before or next.
template <bool IsForCluster>
__device__ void end_phase() {
  end_copy_group();
  await_copy_groups<0>();
  if constexpr (IsForCluster && blocks > 1) {
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
  } else {
    __syncthreads();
  }
}

template <PictureBox Box>
__device__ int top_of(int block) {
  constexpr int first = Box.tops[0];
  constexpr unsigned low = Box.top_bytes(0), high = Box.top_bytes(4);
  return first + (blocks == 1 ? 0 : static_cast<int>(__byte_perm(low, high, block) & 0xFFU));
}

template <PictureBox Box>
struct BoxChunk {
  static constexpr int chunks = Box.chunks(), count = Box.rows * Box.cells * chunks;

  unsigned address, y;
  int first;  ///< Its first value's place in the picture's row.
  int values;

  __device__ explicit BoxChunk(unsigned item) {
    const unsigned cells = quotient<chunks, count + All::threads>(item);
    const unsigned chunk = item - cells * chunks;
    const unsigned row = quotient<Box.cells, count + All::threads>(cells);
    const unsigned cell = cells - row * Box.cells;
    address = shared_start() + Box.start + row * Box.row_bytes + chunk * Box.plane_bytes + cell * chunk_bytes;
    y = top_of<Box>(rank()) + row;
    first = (Box.left + cell * Box.step) * Box.channels + 8 * chunk;
    values = Box.values - 8 * chunk;
  }

  __device__ bool has(int i) const {
    return (y < Box.height) & (i < values) & (static_cast<unsigned>(first + i) < Box.width * Box.channels);
  }
  __device__ int index() const { return (picture() * Box.height + y) * (Box.width * Box.channels) + first; }
};

__device__ inline Words rounded_chunk(const Pack<float, 8>& values) {
  Words words;
#pragma unroll
  for (int i = 0; i < 4; ++i) words[i] = bfloat16_pair(values[2 * i], values[2 * i + 1]);
  return words;
}

/// A thread keeps to one place in a row and walks down, which leaves next to no arithmetic for each chunk.
template <PictureBox Box, class Own, class Visit>
__device__ void for_each_chunk(Visit visit) {
  constexpr int across = Box.cells * Box.chunks(), at_once = across < Own::threads ? Own::threads / across : 1;
#pragma unroll 1
  for (unsigned item = Own::lane(); item < across * at_once; item += Own::threads) {
    BoxChunk<Box> chunk(item);
#pragma unroll 1
    for (int row = 0; row < Box.rows; row += at_once) {
      if (Box.rows % at_once == 0 || row + item / across < Box.rows) visit(chunk);
      chunk.address += at_once * Box.row_bytes;
      chunk.y += at_once;
    }
  }
}

/// From whole, aligned chunks.
template <PictureBox Box, class Own>
__device__ void copy_box(const Bfloat16* pictures) {
  for_each_chunk<Box, Own>([&](const BoxChunk<Box>& chunk) {
    copy_chunk_async(chunk.address, pictures + (chunk.has(0) ? chunk.index() : 0), chunk.has(0));
  });
}

template <PictureBox Box, class Own, class Stored>
__device__ void assemble_box(const Stored* pictures) {
  Own::template move<BoxChunk<Box>::count, 4>(
      [&](unsigned item) {
        const BoxChunk<Box> chunk(item);
        const Stored* const from = pictures + chunk.index();
        Pack<Stored, 8> values{};
#pragma unroll
        for (int i = 0; i < 8; ++i) {
          if (chunk.has(i)) values[i] = from[i];
        }
        return values;
      },
      [](unsigned item, const Pack<Stored, 8>& given) {
        Pack<float, 8> values;
#pragma unroll
        for (int i = 0; i < 8; ++i) values[i] = load_computed<1>(given.values + i)[0];
        store_shared(BoxChunk<Box>(item).address, rounded_chunk(values));
      });
}

/// Only what no stage stores, so that both can go on at once.
template <PictureBox Box, class Own>
__device__ void clear_box() {
  for_each_chunk<Box, Own>([](const BoxChunk<Box>& chunk) {
    if (!chunk.has(0)) store_shared(chunk.address, {});
#pragma unroll
    for (int i = Box.values % 8; i % 8 != 0; ++i) {
      if (chunk.values < 8) asm volatile("st.shared.b16 [%0], 0;" ::"r"(chunk.address + 2 * i));
    }
  });
}

#if CHAIN_BLOCKS > 1
#define ORIBI_STORE "st.shared::cluster"
#else
#define ORIBI_STORE "st.shared"
#endif

/// To the same address in one of the cluster's blocks.
template <int V>
__device__ void store_in_block(unsigned address, int block, const Words& words) {
  if constexpr (blocks > 1) asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(block));
  if constexpr (V == 8) {
    asm volatile(ORIBI_STORE ".v4.b32 [%0], {%1, %2, %3, %4};" ::"r"(address), "r"(words[0]), "r"(words[1]),
                 "r"(words[2]), "r"(words[3]));
  } else if constexpr (V == 4) {
    asm volatile(ORIBI_STORE ".v2.b32 [%0], {%1, %2};" ::"r"(address), "r"(words[0]), "r"(words[1]));
  } else if constexpr (V == 2) {
    asm volatile(ORIBI_STORE ".b32 [%0], %1;" ::"r"(address), "r"(words[0]));
  } else {
    asm volatile(ORIBI_STORE ".b16 [%0], %1;" ::"r"(address), "h"(static_cast<std::uint16_t>(words[0])));
  }
}

/// `address` is for a box whose top is the picture's.
template <int V, PictureBox Box, int Block = 0>
__device__ void store_in_boxes(unsigned address, unsigned y, const Words& words) {
  constexpr int top = Box.tops[Block];
  if ((top <= 0 || y >= top) && (top + Box.rows >= Box.height || static_cast<int>(y) < top + Box.rows))
    store_in_block<V>(address - top * Box.row_bytes, Block, words);
  if constexpr (Block + 1 < blocks) store_in_boxes<V, Box, Block + 1>(address, y, words);
}

/// Stands for the pointer to an array in printed source. What is stored there lands in each box that has the row, and
/// in global memory if anything else wants it. Such a box is as wide as the picture, or wider.
template <class Stored, PictureBox Box, bool IsKept>
struct Boxed {
  Stored* array;

  struct Place {
    Stored* array;
    int index;
  };
  __device__ Place operator+(int index) const { return {array, index}; }

  template <int V>
  friend __device__ void store_lanes(const Place& to, const float (&values)[V]) {
    Pack<float, V> pack;
    Pack<float, 8> chunk{};
#pragma unroll
    for (int i = 0; i < V; ++i) pack[i] = chunk[i] = values[i];
    if constexpr (IsKept) store_rounded<V>(to.array + to.index, pack);
    const Words words = rounded_chunk(chunk);
    constexpr int chunks = Box.chunks(), size = Box.height * Box.width * Box.channels;
    const unsigned own = to.index - picture() * size;
    const unsigned pixel = quotient<Box.channels, size>(own);
    const unsigned y = quotient<Box.width, Box.height * Box.width>(pixel);
    const unsigned value = own + pixel * (8 * chunks - Box.channels);
    const unsigned address = shared_start() + (Box.start - Box.left * chunk_bytes) + value / 8 * Box.plane_bytes +
                             (V == 8 ? 0 : value % 8 * 2) + pixel * (chunk_bytes - chunks * Box.plane_bytes) +
                             y * (Box.row_bytes - Box.width * chunk_bytes);
    store_in_boxes<V, Box>(address, y, words);
  }
};

}  // namespace oribi::cuda::chain
