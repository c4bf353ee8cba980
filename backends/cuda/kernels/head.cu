#include "kernels/async_copy.cuh"
#include "kernels/head.hpp"
#include "kernels/tile_results.cuh"

namespace oribi::cuda {

constexpr int head_classes = most_head_classes;
constexpr int head_threads = 32 * head_classes;

__device__ inline float infinity() { return __int_as_float(0x7F800000); }

struct HeadArguments {
  const float* parts;
  int part_stride, part_count, width, classes;
  bool has_packed_weights, is_masked;
  float mask_scale;
  const float *features, *weights, *bias, *dlosses;
  const std::int32_t* labels;
  const float* targets;  ///< In place of the labels.
  float *logits, *losses, *hits, *dlogits;
  Values<float> dfeatures;
  const float* features_bias;

  template <class Epilogue>
  __device__ float summed_feature(const Epilogue& epilogue, int index, int k) const {
    constexpr int batch = 8;
    const float added = features_bias != nullptr ? features_bias[k] : -0.0F;
    const float* first = parts + index;
    float terms[most_head_partial_sums]{};
#pragma unroll
    for (int i = 0; i < most_head_partial_sums; ++i) {
      if (i % batch == 0 && i >= part_count) break;
      if (i < part_count) terms[i] = first[i * part_stride];
    }
    const auto fetched = epilogue.fetch(index);
#pragma unroll
    for (int half = most_head_partial_sums / 2; half > 0; half /= 2) {
#pragma unroll
      for (int i = 0; i < most_head_partial_sums / 2; ++i) terms[i] += i < half ? terms[i + half] : -0.0F;
    }
    Pack<float, 1> total{terms[0] + added};
    epilogue.finish(index, total, fetched);
    return total[0];
  }

  template <int V>
  __device__ void copy_weights(float* to) const {
#pragma unroll 1
    for (int i = V * threadIdx.x; i < width * classes; i += V * blockDim.x) copy_async<V>(to + i, weights, i);
  }
};

/// Over each half of the warp.
template <class Merge>
__device__ float reduce_classes(float value, Merge merge) {
#pragma unroll
  for (int distance = head_classes / 2; distance > 0; distance /= 2)
    value = merge(value, __shfl_xor_sync(full_warp, value, distance));
  return value;
}

__device__ float sum_of_classes(float value) {
  return reduce_classes(value, [](float a, float b) { return a + b; });
}

__device__ float largest_of_classes(float value) {
  return reduce_classes(value, [](float a, float b) { return fmaxf(a, b); });
}

/// As argmax has it: NaN wins, then the first of equals.
__device__ int best_class(float value, float largest, bool is_class) {
  const unsigned not_numbers = __ballot_sync(full_warp, isnan(value));
  const unsigned maxima = __ballot_sync(full_warp, is_class && value == largest);
  return __ffs(static_cast<int>(not_numbers != 0 ? not_numbers : maxima)) - 1;
}

/// A block to a sample. First a thread takes a feature, then a warp a class, and then in each warp a lane a class.
template <class Epilogue>
__global__ void __launch_bounds__(head_threads, 2)
    head_kernel(const __grid_constant__ HeadArguments head, const __grid_constant__ Epilogue epilogue) {
  __shared__ float logits[head_classes];
  extern __shared__ Quad shared_quads[];
  float* weights = shared_quads[0].values;
  float* features = weights + head.width * head.classes;
  const std::int64_t sample = blockIdx.x;
  const int lane = threadIdx.x % 32;
  const int warp = threadIdx.x / 32;
  const bool is_class = lane < head.classes;
  constexpr bool sums_features = !std::is_same_v<Epilogue, NoEpilogue<1>>;
  if constexpr (sums_features) read_ahead(epilogue);
  await_earlier_kernels(head);
  int label = 0;
  float target = 0;
  if (head.labels != nullptr) label = head.labels[sample];
  if (head.targets != nullptr && is_class) target = head.targets[sample * head.classes + lane];
  float dloss = 0;
  float bias = 0;
  if (head.dlosses != nullptr) dloss = head.dlosses[sample];
  if (head.bias != nullptr && is_class) bias = head.bias[lane];
  head.has_packed_weights ? head.copy_weights<4>(weights) : head.copy_weights<1>(weights);
  end_copy_group();
#pragma unroll 1
  for (int k = threadIdx.x; k < head.width; k += blockDim.x) {
    if constexpr (sums_features) {
      features[k] = head.summed_feature(epilogue, sample * head.width + k, k);
    } else {
      features[k] = head.features[sample * head.width + k];
    }
  }
  await_copy_groups<0>();
  __syncthreads();

  if (warp < head.classes) {
    float sum = 0;
#pragma unroll 4
    for (int k = lane; k < head.width; k += 32) sum += features[k] * weights[k * head.classes + warp];
    sum = warp_sum(sum);
    if (lane == 0) logits[warp] = sum;
  }
  __syncthreads();

  // The last warp, which is the least likely to have features, reports.
  const bool reports = threadIdx.x + 32 >= blockDim.x;
  const bool has_features = head.dfeatures.present() && 32 * warp < head.width;
  if (!reports && !has_features) return;
  const float logit = is_class ? logits[lane] + bias : -infinity();
  const float largest = largest_of_classes(logit);
  const float weight = is_class ? expf(logit - largest) : 0;
  const float total = sum_of_classes(weight);
  const float mass = head.targets != nullptr ? sum_of_classes(target) : 1;
  if (head.labels != nullptr) target = static_cast<float>(lane == label);
  const float dlogit = is_class ? dloss * (__fdividef(weight, total) * mass - target) : 0;
  if (has_features) {
    float dlogits[head_classes];
#pragma unroll
    for (int j = 0; j < head_classes; ++j) dlogits[j] = __shfl_sync(full_warp, dlogit, j);
#pragma unroll 1
    for (int k = threadIdx.x; k < head.width; k += blockDim.x) {
      float gradient = 0;
#pragma unroll
      for (int j = 0; j < head_classes; ++j)
        gradient += j < head.classes ? dlogits[j] * weights[k * head.classes + j] : 0;
      if (head.is_masked) gradient = features[k] > 0 ? gradient * head.mask_scale : 0;
      head.dfeatures.put<1>(sample * head.width + k, {gradient});
    }
  }
  if (!reports) return;
  const float surprise = logf(total) - (logit - largest);
  float loss = __shfl_sync(full_warp, surprise, label % 32);
  if (label < 0 || label >= head.classes) loss = nanf("");
  if (head.targets != nullptr) {
    loss = sum_of_classes(is_class ? target * surprise : 0);
    label = best_class(target, largest_of_classes(is_class ? target : -infinity()), is_class);
  }
  const int guess = best_class(logit, largest, is_class);
  if (is_class) head.logits[sample * head.classes + lane] = logit;
  if (is_class && head.dlogits != nullptr) head.dlogits[sample * head.classes + lane] = dlogit;
  if (lane != 0) return;
  head.losses[sample] = loss;
  if (head.hits != nullptr) head.hits[sample] = static_cast<float>(guess == label);
}

#ifndef __CUDACC_RTC__
void launch_head(const Head& head, const Launch& launch) {
  const auto floats = [&](const BufferView& operand) { return launch.data<float>(operand); };
  const std::int64_t width = head.weights.dims[0];
  const std::int64_t classes = head.weights.dims[1];
  const HeadArguments arguments{.parts = floats(head.sums.values),
                                .part_stride = static_cast<int>(head.sums.stride),
                                .part_count = static_cast<int>(head.sums.count),
                                .width = static_cast<int>(width),
                                .classes = static_cast<int>(classes),
                                .has_packed_weights = packs_of_four(width * classes, {head.weights}),
                                .is_masked = head.mask_scale.has_value(),
                                .mask_scale = static_cast<float>(head.mask_scale.value_or(1)),
                                .features = floats(head.features),
                                .weights = floats(head.weights),
                                .bias = floats(head.bias),
                                .dlosses = floats(head.dlosses),
                                .labels = launch.data<std::int32_t>(head.has_targets() ? BufferView() : head.labels),
                                .targets = floats(head.has_targets() ? head.labels : BufferView()),
                                .logits = floats(head.logits),
                                .losses = floats(head.losses),
                                .hits = floats(head.hits),
                                .dlogits = floats(head.dlogits),
                                .dfeatures = {head.dfeatures, launch},
                                .features_bias = floats(head.features_bias)};
  const dim3 grid(head.losses.size());
  const dim3 block(32 * std::clamp<std::int64_t>(ceil_div(width, 32), classes, head_classes));
  if (head.kernel.function) return head.kernel.launch(grid, block, head.shared_bytes(), launch, &arguments);
  launch_kernel(head_kernel<NoEpilogue<1>>, grid, block, head.shared_bytes(), stream_of(launch), arguments, {});
}
#endif

}  // namespace oribi::cuda
