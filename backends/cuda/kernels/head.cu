#include <limits>

#include "kernels/head.hpp"
#include "kernels/tail.cuh"

namespace oribi::cuda {
namespace {

constexpr int head_classes = Head::most_classes;
constexpr int head_threads = 512;

struct HeadArguments {
  const float* parts;
  std::int64_t part_stride;
  int part_count, width, classes;
  DeviceTail<float> features_tail, dfeatures;
  const float *features, *weights, *bias, *dlosses;
  const std::int32_t* labels;
  float *logits, *losses, *hits, *dlogits;

  __device__ float feature(std::int64_t index) const {
    if (parts == nullptr) return features[index];
    constexpr int in_flight = 16;
    const auto loaded = features_tail.fetch<1>(index);
    Pack<float, 1> total{};
    for (int first = 0; first < part_count; first += in_flight) {
      float terms[in_flight];
#pragma unroll
      for (int i = 0; i < in_flight; ++i)
        terms[i] = first + i < part_count ? parts[(first + i) * part_stride + index] : 0;
#pragma unroll
      for (const float term : terms) total[0] += term;
    }
    return features_tail.output()[index] = features_tail.apply(index, total, loaded)[0];
  }

  __device__ void load_weights(int k, float (&row)[head_classes]) const {
#pragma unroll
    for (int j = 0; j < head_classes; ++j) row[j] = j < classes ? weights[k * classes + j] : 0;
  }
};

/// Sums each of 16 values over the warp in 16 shuffles, by halving what a lane looks after. Lane l ends with sum l / 2.
__device__ float warp_sums(float (&values)[head_classes]) {
#pragma unroll
  for (int half = head_classes / 2; half > 0; half /= 2) {
    const bool keeps_upper = (threadIdx.x & 2 * half) != 0;
#pragma unroll
    for (int j = 0; j < half; ++j) {
      const float given = keeps_upper ? values[j] : values[j + half];
      values[j] = (keeps_upper ? values[j + half] : values[j]) + __shfl_xor_sync(full_warp, given, 2 * half);
    }
  }
  return values[0] + __shfl_xor_sync(full_warp, values[0], 1);
}

/// A block to a sample, and in each warp a lane to a class.
__global__ void __launch_bounds__(head_threads) head_kernel(const __grid_constant__ HeadArguments head) {
  __shared__ float warp_logits[head_threads / 32][head_classes];
  const std::int64_t sample = blockIdx.x;
  const int lane = threadIdx.x % 32;
  const bool is_class = lane < head.classes;
  await_earlier_kernels();
  const int label = head.labels[sample];
  const float dloss = head.dlosses != nullptr ? head.dlosses[sample] : 0;
  const float bias = head.bias != nullptr && is_class ? head.bias[lane] : 0;

  float sums[head_classes]{};
  float row[head_classes];
  for (int k = threadIdx.x; k < head.width; k += blockDim.x) {
    head.load_weights(k, row);
    const float feature = head.feature(sample * head.width + k);
#pragma unroll
    for (int j = 0; j < head_classes; ++j) sums[j] += feature * row[j];
  }
  const float own_sum = warp_sums(sums);
  if (lane % 2 == 0) warp_logits[threadIdx.x / 32][lane / 2] = own_sum;
  __syncthreads();

  float logit = 0;
  for (int warp = 0; warp < blockDim.x / 32; ++warp) logit += warp_logits[warp][lane % head_classes];
  logit = is_class ? logit + bias : -std::numeric_limits<float>::infinity();
  const float largest = warp_fold(logit, [](float a, float b) { return fmaxf(a, b); });
  const float weight = is_class ? expf(logit - largest) : 0;
  const float total = warp_sum(weight);
  const float dlogit = is_class ? dloss * (weight / total - static_cast<float>(lane == label)) : 0;

  if (threadIdx.x < 32) {
    const float at_label = __shfl_sync(full_warp, logit, label % 32);
    const unsigned not_numbers = __ballot_sync(full_warp, isnan(logit));
    const unsigned maxima = __ballot_sync(full_warp, logit == largest);
    if (is_class) head.logits[sample * head.classes + lane] = logit;
    if (is_class && head.dlogits != nullptr) head.dlogits[sample * head.classes + lane] = dlogit;
    if (lane == 0) {
      const bool is_valid = label >= 0 && label < head.classes;
      head.losses[sample] = is_valid ? logf(total) - (at_label - largest) : std::numeric_limits<float>::quiet_NaN();
      if (head.hits != nullptr)
        head.hits[sample] = static_cast<float>(__ffs(not_numbers != 0 ? not_numbers : maxima) - 1 == label);
    }
  }
  if (head.dfeatures.output() == nullptr) return;
#pragma unroll
  for (int j = 0; j < head_classes; ++j) sums[j] = __shfl_sync(full_warp, dlogit, j);
  for (int k = threadIdx.x; k < head.width; k += blockDim.x) {
    const auto loaded = head.dfeatures.fetch<1>(sample * head.width + k);
    head.load_weights(k, row);
    Pack<float, 1> gradient{};
#pragma unroll
    for (int j = 0; j < head_classes; ++j) gradient[0] += sums[j] * row[j];
    head.dfeatures.finish(sample * head.width + k, gradient, loaded);
  }
}

}  // namespace

void launch_head(const Head& head, const Launch& launch) {
  const auto floats = [&](const Operand& operand) { return launch.data<float>(operand); };
  const std::int64_t width = head.weights.dims[0];
  const HeadArguments arguments{.parts = floats(head.parts.values),
                                .part_stride = head.parts.stride,
                                .part_count = static_cast<int>(head.parts.count),
                                .width = static_cast<int>(width),
                                .classes = static_cast<int>(head.weights.dims[1]),
                                .features_tail = {head.features_tail, launch},
                                .dfeatures = {head.dfeatures, launch},
                                .features = floats(head.features),
                                .weights = floats(head.weights),
                                .bias = floats(head.bias),
                                .dlosses = floats(head.dlosses),
                                .labels = launch.data<std::int32_t>(head.labels),
                                .logits = floats(head.logits),
                                .losses = floats(head.losses),
                                .hits = floats(head.hits),
                                .dlogits = floats(head.dlogits)};
  launch_kernel(head_kernel, head.labels.size(), std::min<std::int64_t>(ceil_div(width, 32) * 32, head_threads), 0,
                stream_of(launch), arguments);
}

}  // namespace oribi::cuda
