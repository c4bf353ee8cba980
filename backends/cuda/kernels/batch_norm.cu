// The sums run from the last row to the first, and the passes after them from the first to the last, so that each
// starts with what the one before left in the cache.
#include <stdexcept>

#include "kernels/batch_norm.hpp"
#include "kernels/fold.cuh"
#include "kernels/tail.cuh"

namespace oribi::cuda {
namespace {

/// Two sums for each of V channels.
template <class F, int V>
struct PairRule {
  struct Sum {
    Pack<F, V> first, second;
  };

  __device__ Sum identity() const { return {}; }
  __device__ Sum merge(const Sum& a, const Sum& b) const { return {a.first + b.first, a.second + b.second}; }
};

template <class F>
struct Statistic {
  F* values;
  F* averages;
  F momentum, rest;

  Statistic(const Moments::Statistic& given, const Launch& launch)
      : values(launch.data<F>(given.values)),
        averages(launch.data<F>(given.averages)),
        momentum(static_cast<F>(given.momentum)),
        rest(static_cast<F>(1 - given.momentum)) {}

  template <int V>
  __device__ Pack<F, V> old_averages(std::int64_t pack) const {
    Pack<F, V> old{};
    for (int i = 0; i < V; ++i) old[i] = averages != nullptr ? averages[pack * V + i] : 0;
    return old;
  }

  __device__ void put(std::int64_t channel, F value, F old_average) const {
    values[channel] = value;
    if (averages != nullptr) averages[channel] = blend(old_average, momentum, value, rest);
  }
};

/// Sums of the distances from a rough mean, which keep their digits even when the mean dwarfs the spread.
template <class Stored, int V, class F = Computed<Stored>>
struct MomentsRule : PairRule<F, V> {
  using typename PairRule<F, V>::Sum;
  static constexpr int in_flight = 8;
  const Stored* x;
  Statistic<F> mean, variance;
  std::int64_t rows, channels;
  double row_share = 1.0 / rows;
  /// Far apart, since one alone, such as an image's corner, may be unlike the rest.
  std::int64_t sample_rows[4]{rows / 7, rows * 2 / 7, rows * 4 / 7, rows * 6 / 7};

  __device__ Pack<F, V> rough_mean(std::int64_t pack) const {
    Pack<F, V> total{};
    for (const std::int64_t row : sample_rows) {
      const Pack<F, V> sample = load_computed<V>(x + row * channels + pack * V);
      for (int i = 0; i < V; ++i) total[i] += sample[i] / 4;
    }
    return total;
  }

  __device__ Sum read(std::int64_t, std::int64_t position, std::int64_t pack) const {
    const Pack<F, V> origin = rough_mean(pack);
    Sum sum{load_computed<V>(x + (rows - 1 - position) * channels + pack * V), {}};
    for (int i = 0; i < V; ++i) {
      sum.first[i] -= origin[i];
      sum.second[i] = sum.first[i] * sum.first[i];
    }
    return sum;
  }

  __device__ void write(std::int64_t, std::int64_t pack, const Sum& sum) const {
    const Pack<F, V> origin = rough_mean(pack);
    const Pack<F, V> old_means = mean.template old_averages<V>(pack);
    const Pack<F, V> old_variances = variance.template old_averages<V>(pack);
    for (int i = 0; i < V; ++i) {
      const double shift = sum.first[i] * row_share;
      mean.put(pack * V + i, static_cast<F>(origin[i] + shift), old_means[i]);
      variance.put(pack * V + i, static_cast<F>(relu(sum.second[i] * row_share - shift * shift)), old_variances[i]);
    }
  }
};

/// Reads x a group of four rows at a time, for V channels.
template <class Stored, int V, bool Pools>
struct Normalizer {
  using F = Computed<Stored>;
  using Lanes = Pack<F, V>;

  const Stored* x;
  const F *mean, *variance, *gamma, *beta;
  std::uint8_t* winner;
  F epsilon;
  int rows, channels;
  Divisor packs, windows_across;

  Normalizer(const Normalization& given, const Launch& launch)
      : x(launch.data<Stored>(given.x)),
        mean(launch.data<F>(given.mean)),
        variance(launch.data<F>(given.variance)),
        gamma(launch.data<F>(given.gamma)),
        beta(launch.data<F>(given.beta)),
        winner(launch.data<std::uint8_t>(given.winner)),
        epsilon(static_cast<F>(given.settings.epsilon)),
        rows(static_cast<int>(given.x.size() / given.x.last_dim())),
        channels(static_cast<int>(given.x.last_dim())),
        packs(channels / V),
        windows_across(Pools ? given.winner.dims[2] : 1) {}

  /// Negative beyond the last row.
  __device__ int index(int group, int cell, int channel) const {
    const int across = windows_across.value;
    const int row =
        Pools ? 2 * (group + (windows_across.divide(group) + cell / 2) * across) + cell % 2 : 4 * group + cell;
    return Pools || row < rows ? row * channels + channel : -1;
  }

  __device__ Lanes inverse_deviation(int channel) const {
    Lanes result = load<V>(variance + channel);
    for (int i = 0; i < V; ++i) result[i] = rsqrt(result[i] + epsilon);
    return result;
  }

  /// (x - mean) / deviation.
  __device__ Lanes standardized(Lanes cell, int channel) const {
    const Lanes middle = load<V>(mean + channel);
    const Lanes inverse = inverse_deviation(channel);
    for (int i = 0; i < V; ++i) cell[i] = (cell[i] - middle[i]) * inverse[i];
    return cell;
  }

  __device__ void standardize(int group, int channel, Lanes (&cells)[4]) const {
#pragma unroll
    for (int cell = 0; cell < 4; ++cell) cells[cell] = load_computed<V>(x + max(index(group, cell, channel), 0));
#pragma unroll
    for (Lanes& cell : cells) cell = standardized(cell, channel);
  }

  /// One rounding, so that the backward pass finds the same sign.
  __device__ Lanes rescale(Lanes cell, int channel) const {
    const Lanes scale = load<V>(gamma + channel);
    const Lanes shift = load<V>(beta + channel);
    for (int i = 0; i < V; ++i) cell[i] = fma(cell[i], scale[i], shift[i]);
    return cell;
  }
};

template <class Stored, int V, bool Pools, class F = Computed<Stored>>
struct NormalizeBody {
  Normalizer<Stored, V, Pools> source;
  DeviceTail<F> tail;

  __device__ void operator()(std::int64_t thread) const {
    int group = static_cast<int>(thread);
    const int channel = source.packs.split(group) * V;
    Pack<F, V> cells[4];
    source.standardize(group, channel, cells);
#pragma unroll
    for (Pack<F, V>& cell : cells) cell = source.rescale(cell, channel);
    if constexpr (Pools) {
      Pack<std::uint8_t, V> winners;
      const Pack<F, V> best = window_maxima(cells, winners);
      store(source.winner + thread * V, winners);
      tail.finish(thread * V, best);
    } else {
      const Pack<F, V> bias = tail.template bias<V>(channel);
      int indices[4];
#pragma unroll
      for (int cell = 0; cell < 4; ++cell) {
        indices[cell] = source.index(group, cell, channel);
        cells[cell] = cells[cell] + bias;
      }
      tail.finish(indices, cells, tail.template mark<V>(indices));
    }
  }
};

/// The standardized x and the gradient at the normalization's own output, for a group of rows.
template <class Stored, int V, bool Pools, class F = Computed<Stored>>
struct GradientSource : Normalizer<Stored, V, Pools> {
  const Stored* dy;
  bool gated;

  GradientSource(const NormalizationGradient& given, const Launch& launch)
      : Normalizer<Stored, V, Pools>(given.forward, launch), dy(launch.data<Stored>(given.dy)), gated(given.gated) {}

  __device__ void read_group(int group, int channel, Pack<F, V> (&cells)[4], Pack<F, V> (&gradients)[4]) const {
    Pack<std::uint8_t, V> winners{};
    if constexpr (Pools) winners = load<V>(this->winner + (group * this->channels + channel));
#pragma unroll
    for (int cell = 0; cell < 4; ++cell) {
      const int index = Pools ? group * this->channels + channel : this->index(group, cell, channel);
      gradients[cell] = load_computed<V>(dy + max(index, 0));
    }
    this->standardize(group, channel, cells);
#pragma unroll
    for (int cell = 0; cell < 4; ++cell) {
      const Pack<F, V> output = this->rescale(cells[cell], channel);
      const bool is_row = this->index(group, cell, channel) >= 0;
      for (int i = 0; i < V; ++i) {
        const bool passes = is_row && (!Pools || winners[i] == cell) && (!gated || output[i] > 0);
        gradients[cell][i] = passes ? gradients[cell][i] : F(0);
        cells[cell][i] = is_row ? cells[cell][i] : F(0);
      }
    }
  }
};

template <class Stored, int V, bool Pools, class F = Computed<Stored>>
struct ScaleGradientRule : PairRule<F, V> {
  using typename PairRule<F, V>::Sum;
  static constexpr int in_flight = 2;
  GradientSource<Stored, V, Pools> source;
  int last_group;
  F* dgamma;
  F* dbeta;

  /// A window's other cells have no gradient.
  __device__ Sum read_winners(int group, int channel) const {
    const int index = group * source.channels + channel;
    const Pack<std::uint8_t, V> winners = load<V>(source.winner + index);
    Sum sum{load_computed<V>(source.x + source.index(group, 0, channel)), load_computed<V>(source.dy + index)};
#pragma unroll
    for (int cell = 1; cell < 4; ++cell) {
      const Pack<F, V> values = load_computed<V>(source.x + source.index(group, cell, channel));
      for (int i = 0; i < V; ++i) sum.first[i] = winners[i] == cell ? values[i] : sum.first[i];
    }
    sum.first = source.standardized(sum.first, channel);
    const Pack<F, V> output = source.rescale(sum.first, channel);
    for (int i = 0; i < V; ++i) {
      sum.second[i] = !source.gated || output[i] > 0 ? sum.second[i] : F(0);
      sum.first[i] *= sum.second[i];
    }
    return sum;
  }

  __device__ Sum read(std::int64_t, std::int64_t position, std::int64_t pack) const {
    const int group = last_group - static_cast<int>(position);
    if constexpr (Pools) return read_winners(group, static_cast<int>(pack) * V);
    Pack<F, V> cells[4], gradients[4];
    source.read_group(group, static_cast<int>(pack) * V, cells, gradients);
    Sum sum{};
#pragma unroll
    for (int i = 0; i < 4 * V; ++i) {
      sum.first[i % V] += cells[i / V][i % V] * gradients[i / V][i % V];
      sum.second[i % V] += gradients[i / V][i % V];
    }
    return sum;
  }

  __device__ void write(std::int64_t, std::int64_t pack, const Sum& sum) const {
    for (int i = 0; i < V; ++i) {
      dgamma[pack * V + i] = sum.first[i];
      dbeta[pack * V + i] = sum.second[i];
    }
  }
};

/// Leaving out the stages, where the tail has none, saves a third of the registers.
template <class Stored, int V, bool Pools, bool Stages, class F = Computed<Stored>>
struct InputGradientBody {
  GradientSource<Stored, V, Pools> source;
  const F* dgamma;
  const F* dbeta;
  DeviceTail<F> tail;  ///< Without a bias.
  F row_share;         ///< 1 / rows with batch statistics, else 0.

  __device__ void operator()(std::int64_t thread) const {
    int group = static_cast<int>(thread);
    const int channel = source.packs.split(group) * V;
    Pack<F, V> cells[4], gradients[4];
    const Pack<F, V> by_gamma = load<V>(dgamma + channel);
    const Pack<F, V> by_beta = load<V>(dbeta + channel);
    source.read_group(group, channel, cells, gradients);
    const Pack<F, V> inverse = source.inverse_deviation(channel);
    const Pack<F, V> scale = load<V>(source.gamma + channel);
#pragma unroll
    for (int i = 0; i < 4 * V; ++i) {
      F& gradient = gradients[i / V][i % V];
      if (row_share != 0) gradient -= (by_beta[i % V] + cells[i / V][i % V] * by_gamma[i % V]) * row_share;
      gradient *= scale[i % V] * inverse[i % V];
    }
    int indices[4];
#pragma unroll
    for (int cell = 0; cell < 4; ++cell) indices[cell] = source.index(group, cell, channel);
    if constexpr (Stages) return tail.finish(indices, gradients, tail.template mark<V>(indices));
    tail.output().visit([&](auto* output) {
#pragma unroll
      for (int cell = 0; cell < 4; ++cell) {
        if (indices[cell] >= 0) store_rounded<V>(output + indices[cell], gradients[cell]);
      }
    });
  }
};

/// Calls `function.template operator()<Stored, V, Pools>()`. Only packs are pooled.
template <class Function>
void dispatch_normalization(const Normalization& given, bool others_are_packed, Function&& function) {
  const bool packed = others_are_packed && is_packed(given);
  dispatch_stored(given.x.type, packed, [&]<class Stored, int V>() {
    if constexpr (V == 4) {
      if (given.winner.buffer >= 0) return function.template operator()<Stored, V, true>();
    }
    if (given.winner.buffer >= 0) throw std::logic_error("a pool was fused into an unaligned batch normalization");
    function.template operator()<Stored, V, false>();
  });
}

}  // namespace

bool is_packed(const Normalization& given) {
  return given.x.type != Type::float64 &&
         packs_of_four(given.x.last_dim(), {given.x, given.mean, given.variance, given.gamma, given.beta});
}

void launch_moments(const Moments& moments, const Launch& launch) {
  const Operand& x = moments.x;
  const std::int64_t channels = x.last_dim();
  const std::int64_t rows = x.size() / channels;
  dispatch_stored(x.type, packs_of_four(channels, {x}), [&]<class Stored, int V>() {
    fold(
        MomentsRule<Stored, V>{
            {}, launch.data<Stored>(x), {moments.mean, launch}, {moments.variance, launch}, rows, channels},
        1, rows, channels / V, moments.scratch, launch);
  });
}

void launch_batch_norm(const Normalization& given, const Tail& tail, const Launch& launch) {
  dispatch_normalization(given, takes_packs(tail), [&]<class Stored, int V, bool Pools>() {
    for_each_index(given.row_groups() * (given.x.last_dim() / V), launch,
                   NormalizeBody<Stored, V, Pools>{{given, launch}, {tail, launch}});
  });
}

void launch_batch_norm_grad_scale(const NormalizationGradient& gradient, const Launch& launch) {
  const Normalization& given = gradient.forward;
  dispatch_normalization(given, packs_of_four(0, {gradient.dy}), [&]<class Stored, int V, bool Pools>() {
    using F = Computed<Stored>;
    fold(ScaleGradientRule<Stored, V, Pools>{{},
                                             {gradient, launch},
                                             static_cast<int>(given.row_groups() - 1),
                                             launch.data<F>(gradient.dgamma),
                                             launch.data<F>(gradient.dbeta)},
         1, given.row_groups(), given.x.last_dim() / V, gradient.scratch, launch);
  });
}

void launch_batch_norm_grad_input(const NormalizationGradient& gradient, const Launch& launch) {
  const Normalization& given = gradient.forward;
  const double share =
      given.settings.batch_statistics != 0 ? static_cast<double>(given.x.last_dim()) / given.x.size() : 0;
  const bool packed = packs_of_four(0, {gradient.dy, gradient.dgamma, gradient.dbeta}) && takes_packs(gradient.dx);
  dispatch_normalization(given, packed, [&]<class Stored, int V, bool Pools>() {
    using F = Computed<Stored>;
    const auto run = [&]<bool Stages>() {
      for_each_index(given.row_groups() * (given.x.last_dim() / V), launch,
                     InputGradientBody<Stored, V, Pools, Stages>{{gradient, launch},
                                                                 launch.data<F>(gradient.dgamma),
                                                                 launch.data<F>(gradient.dbeta),
                                                                 {gradient.dx, launch},
                                                                 static_cast<F>(share)});
    };
    gradient.dx.empty() ? run.template operator()<false>() : run.template operator()<true>();
  });
}

}  // namespace oribi::cuda
