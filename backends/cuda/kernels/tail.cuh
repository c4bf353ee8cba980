#pragma once

#include "kernels/launch.cuh"
#include "kernels/tail.hpp"
#include "oribi/backend/elementwise_math.hpp"
#include "oribi/backend/random_bits.hpp"

namespace oribi::cuda {

/// Whether a tail can take its values four at a time.
inline bool takes_packs(const Tail& tail) {
  const Epilogue& stages = tail.stages;
  return packs_of_four(stages.output.size(), {stages.bias, stages.gate, tail.unpool.winner, tail.output()}) &&
         (stages.bias.buffer < 0 || stages.bias.size() % 4 == 0) &&
         (!tail.unpools() || tail.unpool.output.last_dim() % 4 == 0);
}

/// A Tail, as kernels see it.
template <class F>
class DeviceTail {
 public:
  DeviceTail(const Tail& tail, const Launch& launch)
      : output_(launch.data<F>(tail.output())),
        bias_(launch.data<F>(tail.stages.bias)),
        key_(launch.data<std::uint64_t>(tail.stages.dropout_key)),
        gate_(launch.data<F>(tail.stages.gate)),
        winner_(launch.data<std::uint8_t>(tail.unpool.winner)),
        keep_scale_(static_cast<F>(1 / (1 - tail.stages.dropout_rate))),
        gate_scale_(static_cast<F>(tail.stages.gate_scale)),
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
    window_height_ = static_cast<int>(tail.unpool.window.height);
    window_width_ = static_cast<int>(tail.unpool.window.width);
  }

  __device__ F* output() const { return output_; }

  /// Whether it has no dropout and no pool gradient, so that `finish_plainly` will do.
  __device__ bool is_plain() const { return key_ == nullptr && winner_ == nullptr; }

  /// Takes `count` (at most Rows) packs in one column, `step` apart, from `value(i)`. It shares the bias between them.
  template <int Rows, class Value>
  __device__ void finish_plainly(std::int64_t index, int step, int count, Value value) const {
    const Pack<F, 4> bias = bias_ != nullptr ? load<4>(bias_ + bias_size_.remainder(index)) : Pack<F, 4>{};
    Pack<F, 4> gates[Rows];
    if (gate_ != nullptr) {
#pragma unroll
      for (int row = 0; row < Rows; ++row) gates[row] = load<4>(gate_ + index + min(row, count - 1) * step);
    }
#pragma unroll
    for (int row = 0; row < Rows; ++row) {
      if (row == count) break;
      Pack<F, 4> pack = value(row);
      if (bias_ != nullptr) {
        for (int i = 0; i < 4; ++i) pack[i] += bias[i];
      }
      if (relu_) {
        for (int i = 0; i < 4; ++i) pack[i] = relu(pack[i]);
      }
      if (gate_ != nullptr) {
        for (int i = 0; i < 4; ++i) pack[i] = gates[row][i] > 0 ? pack[i] * gate_scale_ : F(0);
      }
      store(output_ + index + row * step, pack);
    }
  }

  /// What the stages read for one pack. Loading it apart lets a kernel have many such loads in flight.
  template <int V>
  struct Loaded {
    Pack<F, V> bias, gate;
    Pack<std::uint8_t, V> winner;
    std::uint64_t key;
  };

  template <int V>
  __device__ Loaded<V> fetch(std::int64_t index) const {
    Loaded<V> loaded{};
    if (bias_ != nullptr) loaded.bias = load<V>(bias_ + bias_size_.remainder(index));
    if (key_ != nullptr) loaded.key = *key_;
    if (gate_ != nullptr) loaded.gate = load<V>(gate_ + index);
    if (winner_ != nullptr) loaded.winner = load<V>(winner_ + index);
    return loaded;
  }

  template <int V>
  __device__ Pack<F, V> apply(std::int64_t index, Pack<F, V> pack, const Loaded<V>& loaded) const {
    if (bias_ != nullptr) {
      for (int i = 0; i < V; ++i) pack[i] += loaded.bias[i];
    }
    if (relu_) {
      for (int i = 0; i < V; ++i) pack[i] = relu(pack[i]);
    }
    if (key_ != nullptr) {
      for (int i = 0; i < V; ++i) pack[i] = keeps(loaded.key, index + i, threshold_) ? pack[i] * keep_scale_ : F(0);
    }
    if (gate_ != nullptr) {
      for (int i = 0; i < V; ++i) pack[i] = loaded.gate[i] > 0 ? pack[i] * gate_scale_ : F(0);
    }
    return pack;
  }

  template <int V>
  __device__ void finish(std::int64_t index, const Pack<F, V>& pack, const Loaded<V>& loaded) const {
    const Pack<F, V> result = apply(index, pack, loaded);
    if (winner_ == nullptr) return store(output_ + index, result);
    unpool(static_cast<int>(index), result, loaded.winner);
  }

  /// Takes the results at flat positions [index, index + V).
  template <int V>
  __device__ void finish(std::int64_t index, const Pack<F, V>& pack) const {
    finish(index, pack, fetch<V>(index));
  }

 private:
  /// The last windows also clear the rows and columns that no window covers.
  template <int V>
  __device__ void unpool(int image, const Pack<F, V>& pack, const Pack<std::uint8_t, V>& winner) const {
    const int channel = channels_.split(image);
    const int q = pooled_width_.split(image);
    const int p = pooled_height_.split(image);
    const int rows = p + 1 == pooled_height_.value ? height_ - p * window_height_ : window_height_;
    const int columns = q + 1 == pooled_width_.value ? width_ - q * window_width_ : window_width_;
    F* corner =
        output_ + ((image * height_ + p * window_height_) * width_ + q * window_width_) * channels_.value + channel;
#pragma unroll 1
    for (int r = 0; r < rows; ++r) {
#pragma unroll 1
      for (int s = 0; s < columns; ++s) {
        const int cell = s < window_width_ ? r * window_width_ + s : -1;
        Pack<F, V> routed;
        for (int i = 0; i < V; ++i) routed[i] = winner[i] == cell ? pack[i] : F(0);
        store(corner + (r * width_ + s) * channels_.value, routed);
      }
    }
  }

  F* output_;
  const F* bias_;
  const std::uint64_t* key_;
  const F* gate_;
  const std::uint8_t* winner_;
  F keep_scale_, gate_scale_;
  std::uint32_t threshold_;
  bool relu_;
  Divisor bias_size_, pooled_height_, pooled_width_, channels_;
  int height_ = 0, width_ = 0, window_height_ = 0, window_width_ = 0;
};

}  // namespace oribi::cuda
