#pragma once

#include "kernels/tail.hpp"
#include "kernels/values.cuh"
#include "oribi/backend/elementwise_math.hpp"
#include "oribi/backend/random_bits.hpp"

namespace oribi::cuda {

/// Each byte of the result is filled with the top bit of the byte that its digit of `selector`, less 8, names.
__device__ inline unsigned spread_top_bits(unsigned bytes, unsigned selector) {
  asm("prmt.b32 %0, %0, 0, %1;" : "+r"(bytes) : "r"(selector));
  return bytes;
}

/// A Tail, as kernels see it. It finishes N packs of V results at once, in two parts: `mark` does all of the reading,
/// and needs no results, so a kernel can call it while it waits for its operands.
template <class F>
class DeviceTail {
 public:
  DeviceTail(const Tail& tail, const Launch& launch)
      : output_(tail.output(), launch),
        gate_(tail.stages.gate, launch),
        bias_(launch.data<F>(tail.stages.bias)),
        key_(launch.data<std::uint64_t>(tail.stages.dropout_key)),
        winner_(launch.data<std::uint8_t>(tail.unpool.winner)),
        scale_(static_cast<F>(tail.stages.gate_scale / (1 - tail.stages.dropout_rate))),
        threshold_(drop_threshold(tail.stages.dropout_rate)),
        relu_(tail.stages.relu),
        bias_size_(tail.stages.bias.size()) {
    if (!tail.unpools()) return;
    const auto& pooled = tail.unpool.winner.dims;
    pooled_height_ = pooled[1];
    pooled_width_ = pooled[2];
    channels_ = pooled[3];
    height_ = static_cast<int>(tail.unpool.output.dims[1]);
    width_ = static_cast<int>(tail.unpool.output.dims[2]);
  }

  __device__ const Values<F>& output() const { return output_; }

  /// Negative zeros, which change no sum, if there is no bias.
  template <int V>
  __device__ Pack<F, V> bias(std::int64_t index) const {
    Pack<F, V> values;
    for (int i = 0; i < V; ++i) values[i] = -F(0);
    if (bias_ != nullptr) values = load<V>(bias_ + bias_size_.remainder(index));
    return values;
  }

  /// For up to 8 packs.
  struct Marks {
    unsigned passes;      ///< Bit V * pack + i: whether dropout and the gate let that result through.
    unsigned winners[2];  ///< Byte i of word pack / 4 has two bits for each of four packs.
  };

  /// Each index is the flat position of a pack, or negative for none.
  template <int V, int N, class Index>
  __device__ Marks mark(const Index (&indices)[N]) const {
    Marks marks{~0U, {}};
    const auto place = [&](int pack) { return max(indices[pack], Index{0}); };
    const auto block_unless = [&](bool passes, int pack, int i) {
      marks.passes &= passes ? ~0U : ~(1U << (V * pack + i));
    };
    unsigned winners[N]{};
    if (winner_ != nullptr) {
      using Word = std::conditional_t<V == 4, unsigned, std::uint8_t>;
#pragma unroll
      for (int pack = 0; pack < N; ++pack) winners[pack] = *reinterpret_cast<const Word*>(winner_ + place(pack));
    }
    if (gate_.present()) {
      gate_.visit([&](const auto* gate) {
#pragma unroll
        for (int pack = 0; pack < N; ++pack) {
          const Pack<F, V> values = load_computed<V>(gate + place(pack));
          for (int i = 0; i < V; ++i) block_unless(values[i] > 0, pack, i);
        }
      });
    }
    if (key_ != nullptr) {
      const std::uint64_t key = *key_;
#pragma unroll
      for (int pack = 0; pack < N; ++pack) {
        for (int i = 0; i < V; ++i) block_unless(keeps(key, indices[pack] + i, threshold_), pack, i);
      }
    }
#pragma unroll
    for (int pack = 0; pack < N; ++pack) marks.winners[pack / 4] |= winners[pack] << (pack % 4 * 2);
    return marks;
  }

  /// The stages after the bias.
  template <int V, int N>
  __device__ void apply(Pack<F, V> (&packs)[N], const Marks& marks) const {
    if (relu_) {
#pragma unroll
      for (int i = 0; i < N * V; ++i) packs[i / V][i % V] = relu(packs[i / V][i % V]);
    }
    if (key_ == nullptr && !gate_.present()) return;
#pragma unroll
    for (int i = 0; i < N * V; ++i)
      packs[i / V][i % V] = (marks.passes >> i & 1U) != 0 ? packs[i / V][i % V] * scale_ : 0;
  }

  /// For results that have their bias.
  template <int V, int N, class Index>
  __device__ void finish(const Index (&indices)[N], Pack<F, V> (&packs)[N], const Marks& marks) const {
    apply(packs, marks);
    output_.visit([&](auto* output) {
      if (winner_ == nullptr) {
#pragma unroll
        for (int pack = 0; pack < N; ++pack) {
          if (indices[pack] >= 0) store_rounded<V>(output + indices[pack], packs[pack]);
        }
        return;
      }
#pragma unroll
      for (int pack = 0; pack < N; ++pack) {
        const unsigned winners = marks.winners[pack / 4] >> (pack % 4 * 2);
        if (indices[pack] >= 0) unpool(output, static_cast<int>(indices[pack]), packs[pack], winners);
      }
    });
  }

  /// All of it, for the results at flat positions [index, index + V).
  template <int V>
  __device__ void finish(std::int64_t index, const Pack<F, V>& pack) const {
    const std::int64_t indices[]{index};
    const Pack<F, V> added = bias<V>(index);
    const Marks marks = mark<V>(indices);
    Pack<F, V> packs[]{pack + added};
    finish(indices, packs, marks);
  }

 private:
  /// The last windows also clear an odd row and column, which no window covers.
  template <int V, class Stored>
  __device__ void unpool(Stored* output, int image, const Pack<F, V>& pack, unsigned winners) const {
    const int channel = channels_.split(image);
    const int x = 2 * pooled_width_.split(image);
    const int y = 2 * pooled_height_.split(image);
    const int across = channels_.value;
    const int down = width_ * across;
    Stored* corner = output + ((image * height_ + y) * down + x * across + channel);
#pragma unroll
    for (unsigned cell = 0; cell < 4; ++cell) {
      // The top bit of each byte says whether this cell won.
      const unsigned wins = 0x80808080U - ((winners ^ cell * 0x01010101U) & 0x03030303U);
      Stored* to = corner + (cell / 2 * down + cell % 2 * across);
      if constexpr (std::is_same_v<Stored, Bfloat16> && V == 4) {
        store(reinterpret_cast<unsigned*>(to),
              Pack<unsigned, 2>{bfloat16_pair(pack[0], pack[1]) & spread_top_bits(wins, 0x9988),
                                bfloat16_pair(pack[2], pack[3]) & spread_top_bits(wins, 0xBBAA)});
      } else {
        Pack<F, V> routed;
        for (int i = 0; i < V; ++i) routed[i] = (wins & 0x80U << 8 * i) != 0 ? pack[i] : F(0);
        store_rounded<V>(to, routed);
      }
    }
    const bool clears_column = x + 3 == width_;
    const bool clears_row = y + 3 == height_;
    if (!clears_column && !clears_row) return;
#pragma unroll 1
    for (int i = 0; i < 3; ++i) {
      if (clears_column && (i < 2 || clears_row)) store_rounded<V>(corner + (i * down + 2 * across), {});
      if (clears_row && i < 2) store_rounded<V>(corner + (2 * down + i * across), {});
    }
  }

  Values<F> output_, gate_;
  const F* bias_;
  const std::uint64_t* key_;
  const std::uint8_t* winner_;
  F scale_;
  std::uint32_t threshold_;
  bool relu_;
  Divisor bias_size_, pooled_height_, pooled_width_, channels_;
  int height_ = 0, width_ = 0;
};

/// The maxima of four cells of a pool's window, in reading order. Says in `winners` which cell each came from.
template <class F, int V>
__device__ Pack<F, V> window_maxima(const Pack<F, V> (&cells)[4], Pack<std::uint8_t, V>& winners) {
  Pack<F, V> best = cells[0];
#pragma unroll
  for (int i = 0; i < V; ++i) {
    unsigned winner = 0;
#pragma unroll
    for (unsigned cell = 1; cell < 4; ++cell) {
      const bool wins = beats(cells[cell][i], best[i]);
      best[i] = wins ? cells[cell][i] : best[i];
      winner = wins ? cell : winner;
    }
    winners[i] = static_cast<std::uint8_t>(winner);
  }
  return best;
}

}  // namespace oribi::cuda
