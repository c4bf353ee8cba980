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
  __device__ Sum merge(Sum a, const Sum& b) const {
    for (int i = 0; i < V; ++i) {
      a.first[i] += b.first[i];
      a.second[i] += b.second[i];
    }
    return a;
  }
};

/// Sums of the distances from a rough mean, which keep their digits even when the mean dwarfs the spread.
template <class F, int V>
struct MomentsRule : PairRule<F, V> {
  using typename PairRule<F, V>::Sum;
  const F* x;
  F* mean;
  F* variance;
  std::int64_t rows, channels;

  /// Of rows far apart, since one alone, such as an image's corner, may be unlike the rest.
  __device__ Pack<F, V> rough_mean(std::int64_t pack) const {
    Pack<F, V> total{};
    for (const int sevenths : {1, 2, 4, 6}) {
      const Pack<F, V> sample = load<V>(x + rows * sevenths / 7 * channels + pack * V);
      for (int i = 0; i < V; ++i) total[i] += sample[i] / 4;
    }
    return total;
  }

  __device__ Sum read(std::int64_t, std::int64_t row, std::int64_t pack) const {
    const Pack<F, V> origin = rough_mean(pack);
    Sum sum{load<V>(x + row * channels + pack * V), {}};
    for (int i = 0; i < V; ++i) {
      sum.first[i] -= origin[i];
      sum.second[i] = sum.first[i] * sum.first[i];
    }
    return sum;
  }

  __device__ void write(std::int64_t, std::int64_t pack, const Sum& sum) const {
    const Pack<F, V> origin = rough_mean(pack);
    for (int i = 0; i < V; ++i) {
      const double shift = static_cast<double>(sum.first[i]) / rows;
      mean[pack * V + i] = static_cast<F>(origin[i] + shift);
      variance[pack * V + i] = static_cast<F>(relu(static_cast<double>(sum.second[i]) / rows - shift * shift));
    }
  }
};

template <class F, int V>
struct Statistics {
  const F* x;
  const F* mean;
  const F* variance;
  F epsilon;
  Divisor channels;

  /// From `op.inputs[first]` on.
  Statistics(const OpArguments& op, std::size_t first, const Launch& launch)
      : x(launch.data<F>(op.inputs[first])),
        mean(launch.data<F>(op.inputs[first + 1])),
        variance(launch.data<F>(op.inputs[first + 2])),
        epsilon(static_cast<F>(op.attributes.as<BatchNorm>().epsilon)),
        channels(op.inputs[first].last_dim()) {}

  __device__ Pack<F, V> inverse_deviation(int channel) const {
    Pack<F, V> result = load<V>(variance + channel);
    for (int i = 0; i < V; ++i) result[i] = rsqrt(result[i] + epsilon);
    return result;
  }

  __device__ Pack<F, V> centred(std::int64_t index, int channel) const {
    Pack<F, V> result = load<V>(x + index);
    const Pack<F, V> middle = load<V>(mean + channel);
    for (int i = 0; i < V; ++i) result[i] -= middle[i];
    return result;
  }
};

template <class F, int V>
struct NormalizeBody {
  Statistics<F, V> statistics;
  const F* gamma;
  const F* beta;
  DeviceTail<F> tail;

  __device__ void operator()(std::int64_t pack) const {
    const int channel = statistics.channels.remainder(pack * V);
    Pack<F, V> y = statistics.centred(pack * V, channel);
    const Pack<F, V> inverse = statistics.inverse_deviation(channel);
    const Pack<F, V> scale = load<V>(gamma + channel);
    const Pack<F, V> shift = load<V>(beta + channel);
    for (int i = 0; i < V; ++i) y[i] = y[i] * inverse[i] * scale[i] + shift[i];
    tail.finish(pack * V, y);
  }
};

template <class F, int V>
struct ScaleGradientRule : PairRule<F, V> {
  using typename PairRule<F, V>::Sum;
  Statistics<F, V> statistics;
  const F* dy;
  F* dgamma;
  F* dbeta;

  __device__ Sum read(std::int64_t, std::int64_t row, std::int64_t pack) const {
    const std::int64_t index = row * statistics.channels.value + pack * V;
    Sum sum{statistics.centred(index, static_cast<int>(pack * V)), load<V>(dy + index)};
    for (int i = 0; i < V; ++i) sum.first[i] *= sum.second[i];
    return sum;
  }

  __device__ void write(std::int64_t, std::int64_t pack, const Sum& sum) const {
    const Pack<F, V> inverse = statistics.inverse_deviation(static_cast<int>(pack * V));
    for (int i = 0; i < V; ++i) {
      dgamma[pack * V + i] = sum.first[i] * inverse[i];
      dbeta[pack * V + i] = sum.second[i];
    }
  }
};

template <class F, int V>
struct InputGradientBody {
  Statistics<F, V> statistics;
  const F* dy;
  const F* gamma;
  const F* dgamma;
  const F* dbeta;
  F* dx;
  F row_share;  ///< 1 / rows with batch statistics, else 0.

  __device__ void operator()(std::int64_t pack) const {
    const int channel = statistics.channels.remainder(pack * V);
    Pack<F, V> result = load<V>(dy + pack * V);
    const Pack<F, V> inverse = statistics.inverse_deviation(channel);
    if (row_share != 0) {
      const Pack<F, V> centred = statistics.centred(pack * V, channel);
      const Pack<F, V> by_gamma = load<V>(dgamma + channel);
      const Pack<F, V> by_beta = load<V>(dbeta + channel);
      for (int i = 0; i < V; ++i) result[i] -= (by_beta[i] + centred[i] * inverse[i] * by_gamma[i]) * row_share;
    }
    const Pack<F, V> scale = load<V>(gamma + channel);
    for (int i = 0; i < V; ++i) result[i] *= scale[i] * inverse[i];
    store(dx + pack * V, result);
  }
};

template <class Function>
void dispatch_channels(const OpArguments& op, bool tail_takes_packs, Function&& function) {
  const Operand& x = op.inputs[0];
  dispatch_packs(x.type,
                 tail_takes_packs && packs_of_four(x.last_dim(), op.inputs) && packs_of_four(x.last_dim(), op.outputs),
                 function);
}

}  // namespace

void launch_moments(const OpArguments& op, const Launch& launch) {
  const std::int64_t channels = op.inputs[0].last_dim();
  const std::int64_t rows = op.inputs[0].size() / channels;
  dispatch_channels(op, true, [&]<class F, int V>() {
    fold(MomentsRule<F, V>{{},
                           launch.data<F>(op.inputs[0]),
                           launch.data<F>(op.outputs[0]),
                           launch.data<F>(op.outputs[1]),
                           rows,
                           channels},
         1, rows, channels / V, op.scratch, launch);
  });
}

void launch_batch_norm(const OpArguments& op, const Tail& tail, const Launch& launch) {
  dispatch_channels(op, takes_packs(tail), [&]<class F, int V>() {
    for_each_index(op.inputs[0].size() / V, launch,
                   NormalizeBody<F, V>{
                       {op, 0, launch}, launch.data<F>(op.inputs[3]), launch.data<F>(op.inputs[4]), {tail, launch}});
  });
}

void launch_batch_norm_grad_scale(const OpArguments& op, const Launch& launch) {
  const std::int64_t channels = op.inputs[0].last_dim();
  dispatch_channels(op, true, [&]<class F, int V>() {
    fold(ScaleGradientRule<F, V>{{},
                                 {op, 1, launch},
                                 launch.data<F>(op.inputs[0]),
                                 launch.data<F>(op.outputs[0]),
                                 launch.data<F>(op.outputs[1])},
         1, op.inputs[0].size() / channels, channels / V, op.scratch, launch);
  });
}

void launch_batch_norm_grad_input(const OpArguments& op, const Launch& launch) {
  const Operand& dy = op.inputs[0];
  const double share =
      op.attributes.as<BatchNorm>().batch_statistics != 0 ? static_cast<double>(dy.last_dim()) / dy.size() : 0;
  dispatch_channels(op, true, [&]<class F, int V>() {
    for_each_index(dy.size() / V, launch,
                   InputGradientBody<F, V>{{op, 1, launch},
                                           launch.data<F>(dy),
                                           launch.data<F>(op.inputs[4]),
                                           launch.data<F>(op.inputs[5]),
                                           launch.data<F>(op.inputs[6]),
                                           launch.data<F>(op.outputs[0]),
                                           static_cast<F>(share)});
  });
}

}  // namespace oribi::cuda
