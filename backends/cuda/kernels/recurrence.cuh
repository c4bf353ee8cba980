// The product of a recurrence's step on tensor cores, for printer/recurrence.cpp. The blocks of a cluster each hold the
// weights of some units, and send each other their left factors.
#include "kernels/sequence_forms.hpp"
#include "kernels/warp_product.cuh"

namespace oribi::cuda {

// Or the compiler would spill registers, to make room for blocks that never come.
#define LAUNCH_BOUNDS block_threads, 1

/// A warp has one gate, and in it some tiles of 16 units. Samples are the columns of its products. The weights of the
/// first `Held` steps of the sum stay in registers, and the others in shared memory.
template <int ValueBytes, int Units, int Gates, int Lefts, int Blocks, int Own, int Together, int Held>
class RecurrentProduct {
 public:
  __device__ RecurrentProduct(void* shared, int rank) : shared_(static_cast<char*>(shared)), rank_(rank) {
    for (int at = 16 * threadIdx.x; at < lefts_bytes; at += 16 * block_threads)
      store(reinterpret_cast<unsigned*>(shared_ + at), Words{});
    if constexpr (Blocks > 1) {
      if (threadIdx.x < 2) asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(barrier(threadIdx.x)));
      asm volatile("fence.mbarrier_init.release.cluster; fence.proxy.async;" ::: "memory");
      meet();
    }
  }

  /// No block leaves while another still copies from it.
  __device__ ~RecurrentProduct() {
    if constexpr (Blocks > 1) meet();
  }

  __device__ void hold(const float* weights) {
#pragma unroll
    for (int tile = 0; tile < tiles; ++tile) {
#pragma unroll
      for (int step = 0; step < Held; ++step) held_[tile][step] = fragment(weights, tile, step);
#pragma unroll 4
      for (int step = Held; step < steps; ++step) store(spilled(tile, step), fragment(weights, tile, step));
    }
  }

  __device__ void put(int gate, int sample, int own_unit, float value) const {
    auto* const to = reinterpret_cast<Stored*>(left(rank_, gate, sample)) + own_unit;
    store_rounded<1>(to, {sizeof(Stored) == 4 ? __uint_as_float(to_tf32(value)) : value});
  }

  /// For the gates from `first` up to `end`. All threads call it.
  __device__ void multiply(int first, int end) {
    share_lefts();
    if (gate() >= first && gate() < end) multiply_own();
    ++turn_;
    __syncthreads();
  }

  __device__ float total(int gate, int sample, int own_unit) const { return totals(gate, sample)[own_unit]; }

 private:
  using Stored = std::conditional_t<ValueBytes == 4, float, Bfloat16>;
  static constexpr RecurrentForm form{ValueBytes, Units, Gates, Lefts, Blocks, Own, Together, Held};
  static constexpr int warps_a_gate = form.warps_a_gate(), steps = form.steps(), left_pitch = form.left_pitch();
  static constexpr int slot_bytes = form.slot_bytes(), lefts_bytes = form.lefts_bytes(),
                       shared_bytes = form.shared_bytes();
  static constexpr int tiles = form.tiles(), eights = (Together + 7) / 8, depth = 32 / sizeof(Stored);

  __device__ int gate() const { return warp_ / warps_a_gate; }
  /// The lane's first row of a tile, among the block's units.
  __device__ int row(int tile) const { return (warp_ % warps_a_gate * tiles + tile) * 16 + lane_ / 4; }

  __device__ char* left(int block, int gate, int sample) const {
    return shared_ + ((Blocks > 1 ? turn_ % 2 * Blocks : 0) + block) * slot_bytes +
           ((Lefts > 1 ? gate * Together : 0) + sample) * left_pitch;
  }
  __device__ float* totals(int gate, int sample) const {
    return reinterpret_cast<float*>(shared_ + lefts_bytes) + (gate * Together + sample) * (Own + 4);
  }
  __device__ unsigned* spilled(int tile, int step) const {
    return reinterpret_cast<unsigned*>(totals(Gates, 0)) +
           4 * (((step - Held) * tiles + tile) * block_threads + threadIdx.x);
  }
  __device__ unsigned barrier(unsigned number) const {
    return shared_address(shared_ + shared_bytes - 16) + 8 * number;
  }

  /// A sum does not care about the order of its terms, so a lane's lie side by side.
  __device__ Words fragment(const float* weights, int tile, int step) const {
    Words words;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const int own_unit = row(tile) + i % 2 * 8;
      const int unit = rank_ * Own + own_unit;
      const int k = step * depth + (lane_ % 4 * 2 + i / 2) * (depth / 8);
      const auto weight = [&](int term) {
        const bool is_there = gate() < Gates && own_unit < Own && unit < Units && term < Units;
        return is_there ? __ldg(weights + (term * Gates + gate()) * Units + unit) : 0.0F;
      };
      words[i] = sizeof(Stored) == 4 ? to_tf32(weight(k)) : bfloat16_pair(weight(k), weight(k + 1));
    }
    return words;
  }

  __device__ static void meet() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

  // Two buffers take turns. A block that has another's factors knows that it is done with those of the turn before.
  __device__ void share_lefts() const {
    if constexpr (Blocks > 1) asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    if constexpr (Blocks > 1) {
      const unsigned arrivals = barrier(turn_ % 2);
      const int other = warp_ + lane_ * (block_threads / 32);
      if (other == rank_) {
        asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(arrivals),
                     "n"((Blocks - 1) * slot_bytes)
                     : "memory");
      } else if (other < Blocks) {
        asm volatile(
            "{.reg .b32 to, arrivals; mapa.shared::cluster.u32 to, %0, %3; mapa.shared::cluster.u32 arrivals, %2, %3;"
            "cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [to], [%0], %1, [arrivals];}" ::"r"(
                shared_address(left(rank_, 0, 0))),
            "n"(slot_bytes), "r"(arrivals), "r"(other)
            : "memory");
      }
      for (int is_done = 0; is_done == 0;) {
        asm volatile("{.reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.b32 %0, 1, 0, p;}"
                     : "=r"(is_done)
                     : "r"(arrivals), "r"(turn_ / 2 % 2)
                     : "memory");
      }
      __syncwarp();
    }
  }

  __device__ void multiply_own() const {
    // An instruction waits for the one before in its chain.
    constexpr int chains = tiles * eights >= 4 || steps < 4 ? 1 : (tiles > 1 ? 2 : 4 / eights);
    const int g = lane_ / 4;
    const int t = lane_ % 4;
    float sums[chains][tiles][eights][4]{};
#pragma unroll
    for (int step = 0; step < steps; ++step) {
      Pack<unsigned, 2> factors[eights];
#pragma unroll
      for (int n = 0; n < eights; ++n) {
        const char* const from = left(step * depth / Own, gate(), min(8 * n + g, Together - 1));
        factors[n] = load<2>(reinterpret_cast<const unsigned*>(from + step * depth % Own * sizeof(Stored)) + 2 * t);
      }
#pragma unroll
      for (int tile = 0; tile < tiles; ++tile) {
        const Words weights = step < Held ? held_[tile][step < Held ? step : 0] : load<4>(spilled(tile, step));
#pragma unroll
        for (int n = 0; n < eights; ++n)
          multiply_tile<Stored>(sums[step % chains][tile][n], weights, factors[n][0], factors[n][1]);
      }
    }
#pragma unroll
    for (int tile = 0; tile < tiles; ++tile) {
#pragma unroll
      for (int i = 0; i < 4 * eights; ++i) {
        float sum = sums[0][tile][i / 4][i % 4];
#pragma unroll
        for (int chain = 1; chain < chains; ++chain) sum += sums[chain][tile][i / 4][i % 4];
        const int sample = i / 4 * 8 + 2 * t + i % 2;
        if (sample < Together && row(tile) < Own) totals(gate(), sample)[row(tile) + i / 2 % 2 * 8] = sum;
      }
    }
  }

  char* shared_;
  int rank_;
  int warp_ = __shfl_sync(full_warp, threadIdx.x / 32, 0), lane_ = settled(threadIdx.x % 32);
  unsigned turn_ = 0;
  Words held_[tiles][Held];
};

}  // namespace oribi::cuda
