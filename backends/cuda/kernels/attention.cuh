// Attention and its gradient on tensor cores. As in printer/attention.cpp, a block owns some rows, of queries or of
// keys, and goes through the other side in tiles. A warp has 16 of the rows, and their scores stay in its registers.
#include "kernels/sequence_forms.hpp"
#include "kernels/warp_product.cuh"

namespace oribi::cuda {

/// Rows of one head in shared memory, with zeros after the last row and column.
template <class Stored, int Width, bool HasChunks>
struct HeadTile {
  static constexpr int pitch = head_pitch(Width * sizeof(Stored));
  static constexpr int steps = pitch / 32, eights = steps * 4 / sizeof(Stored);

  char* start;

  /// Starts to copy `count` rows, which lie `step` heads apart.
  template <int Rows>
  __device__ void fill(const void* array, std::int64_t first, int step, int count) const {
    constexpr int unit = HasChunks ? chunk_bytes / sizeof(Stored) : 1, in_row = 8 * eights / unit;
    const Stored* const from = static_cast<const Stored*>(array) + first * Width;
#pragma unroll 4
    for (int turn = 0; turn < Rows * in_row; turn += attention_threads) {
      const int row = (turn + threadIdx.x) / in_row, column = (turn + threadIdx.x) % in_row * unit;
      if (Rows * in_row % attention_threads != 0 && row >= Rows) break;
      const bool is_there = row < count && column < Width;
      const int offset = is_there ? row * step * Width + column : 0;
      Stored* const to = reinterpret_cast<Stored*>(start + row * pitch) + column;
      if constexpr (HasChunks) {
        copy_chunk_async(shared_address(to), from + offset, is_there);
      } else {
        *to = is_there ? from[offset] : Stored{};
      }
    }
  }

  __device__ const Stored* row(int number) const { return reinterpret_cast<const Stored*>(start + number * pitch); }

  /// Adds the products of this warp's rows with each of the others'.
  template <int Eights>
  __device__ void dot_rows(float (&results)[Eights][4], const HeadTile& others) const {
    const int lane = threadIdx.x % 32;
    const unsigned own = shared_address(row(threadIdx.x / 32 * 16 + lane % 16)) + lane / 16 * chunk_bytes;
    const unsigned other = shared_address(others.row(lane / 16 * 8 + lane % 8)) + lane / 8 % 2 * chunk_bytes;
#pragma unroll
    for (int step = 0; step < steps; ++step) {
      const Words a = rounded(load_matrices(own + 32 * step));
#pragma unroll
      for (int n = 0; n < Eights; n += 2) {
        const Words b = rounded(load_matrices(other + 8 * n * pitch + 32 * step));
        multiply_tile<Stored>(results[n], a, b[0], b[1]);
        multiply_tile<Stored>(results[n + 1], a, b[2], b[3]);
      }
    }
  }

  /// Adds each row times its weight.
  template <int Eights>
  __device__ void add_weighted(float (&sums)[eights][4], const float (&weights)[Eights][4]) const {
    const int lane = threadIdx.x % 32;
#pragma unroll
    for (int k = 0; k < Eights; k += 4 / sizeof(Stored)) {
      const float* const w = weights[k];
      if constexpr (sizeof(Stored) == 4) {
        const Words a{to_tf32(w[0]), to_tf32(w[2]), to_tf32(w[1]), to_tf32(w[3])};
        const float* const b = row(8 * k + lane % 4 * 2) + lane / 4;
#pragma unroll
        for (int n = 0; n < eights; ++n)
          multiply_tile<float>(sums[n], a, to_tf32(b[8 * n]), to_tf32(b[8 * n + pitch / 4]));
      } else {
        const float* const next = weights[k + 1];
        const Words a{bfloat16_pair(w[0], w[1]), bfloat16_pair(w[2], w[3]), bfloat16_pair(next[0], next[1]),
                      bfloat16_pair(next[2], next[3])};
#pragma unroll
        for (int n = 0; n < eights; n += 2) {
          const Words b = load_transposed_matrices(shared_address(row(8 * k + lane % 16) + 8 * (n + lane / 16)));
          multiply_tile<Stored>(sums[n], a, b[0], b[1]);
          multiply_tile<Stored>(sums[n + 1], a, b[2], b[3]);
        }
      }
    }
  }

  /// A lane's part of the product of a row in each array. Four lanes share it.
  template <class Other>
  __device__ static float dot_in_memory(const void* others, const void* array, std::int64_t row) {
    constexpr int unit = HasChunks ? 4 : 1;
    float sum = 0;
#pragma unroll
    for (int first = 0; first < Width; first += 4 * unit) {
      const int column = first + threadIdx.x % 4 * unit;
      if (column >= Width) continue;
      const auto x = load_computed<unit>(static_cast<const Other*>(others) + row * Width + column);
      const auto y = load_computed<unit>(static_cast<const Stored*>(array) + row * Width + column);
#pragma unroll
      for (int i = 0; i < unit; ++i) sum += x[i] * y[i];
    }
    return sum;
  }

  /// One of a lane's two rows of the sums.
  template <class Result>
  __device__ static void write(void* array, std::int64_t row, const float (&sums)[eights][4], int half, float factor) {
    Result* const to = static_cast<Result*>(array) + row * Width;
#pragma unroll
    for (int n = 0; n < eights; ++n) {
      const int column = 8 * n + threadIdx.x % 4 * 2;
      const Pack<float, 2> pair{sums[n][2 * half] * factor, sums[n][2 * half + 1] * factor};
      if (column >= Width) continue;
      if constexpr (HasChunks) {
        store_rounded<2>(to + column, pair);
      } else {
        store_rounded<1>(to + column, {pair[0]});
        if (column + 1 < Width) store_rounded<1>(to + column + 1, {pair[1]});
      }
    }
  }

 private:
  __device__ static Words rounded(const Words& words) { return sizeof(Stored) == 4 ? to_tf32(words) : words; }
};

/// Over the four lanes that have a row.
template <class Merge>
__device__ float merged_in_row(float value, Merge merge) {
  value = merge(value, __shfl_xor_sync(full_warp, value, 1));
  return merge(value, __shfl_xor_sync(full_warp, value, 2));
}
__device__ inline float sum_in_row(float value) {
  return merged_in_row(value, [](float x, float y) { return x + y; });
}

/// `MaskAxes` is 0 without a mask, and 1 if all queries share it.
template <int Pass, int Columns, bool IsCausal, bool Drops, int MaskAxes>
struct AttentionForm {
  static constexpr AttentionPass pass = AttentionPass{Pass};
  static constexpr int columns = Columns, mask_axes = MaskAxes;
  static constexpr bool is_causal = IsCausal, drops = Drops;
};

/// `First` is the type of y in the forward pass, and else of the sides' gradient. `Second` is that of y or of dv.
template <class Form, class Sides, class Values, class First, class Second>
__global__ void __launch_bounds__(attention_threads) attention_kernel(const __grid_constant__ AttentionArguments a) {
  constexpr bool is_forward = Form::pass == AttentionPass::forward, owns_keys = Form::pass == AttentionPass::keys;
  constexpr int columns = Form::columns, eights = columns / 8;
  constexpr int stage_bytes = columns * (Sides::pitch + Values::pitch + 8);
  constexpr float no_score = -0x1p100F;
  extern __shared__ Quad shared[];
  const Sides own_sides{reinterpret_cast<char*>(shared) + 2 * stage_bytes};
  const Values own_values{own_sides.start + attention_rows * Sides::pitch};

  const int own_length = owns_keys ? a.keys : a.queries, own_step = owns_keys ? a.groups : a.heads;
  const int other_length = owns_keys ? a.queries : a.keys, other_step = owns_keys ? a.heads : a.groups;
  const int tiles = (own_length + attention_rows - 1) / attention_rows, in_group = a.heads / a.groups;
  // The longest of a causal head's blocks comes first.
  const int own_first = (owns_keys ? blockIdx.x % tiles : tiles - 1 - blockIdx.x % tiles) * attention_rows;
  const int own_head = blockIdx.x / tiles % own_step;
  const std::int64_t sample = blockIdx.x / tiles / own_step;
  const std::int64_t own_start = (sample * own_length + own_first) * own_step + own_head;
  const int other_first = owns_keys && Form::is_causal ? own_first : 0;
  const int other_end = !owns_keys && Form::is_causal ? min(own_first + attention_rows, a.keys) : other_length;
  const int other_tiles = max(other_end - other_first + columns - 1, 0) / columns;
  const int turns = other_tiles * (owns_keys ? in_group : 1);
  const int warp_first = own_first + threadIdx.x / 32 * 16, row = threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4;

  struct Turn {
    int head, first;
    std::int64_t scores;  ///< The head's first row of those.
    Sides sides;
    Values values;
    float* of_queries;  ///< The logsumexp of each, and then the level.
  };
  const auto turn_of = [&](int number) {
    const int head = owns_keys ? own_head * in_group + number / other_tiles : own_head;
    char* const stage = reinterpret_cast<char*>(shared) + number % 2 * stage_bytes;
    return Turn{head,
                other_first + (owns_keys ? number % other_tiles : number) * columns,
                (sample * a.heads + head) * a.queries,
                {stage},
                {stage + columns * Sides::pitch},
                reinterpret_cast<float*>(stage + columns * (Sides::pitch + Values::pitch))};
  };
  const auto start = [&](int number) {
    if (number >= turns) return;
    const Turn next = turn_of(number);
    const std::int64_t first =
        (sample * other_length + next.first) * other_step + (owns_keys ? next.head : next.head / in_group);
    next.sides.template fill<columns>(a.other_sides, first, other_step, other_end - next.first);
    next.values.template fill<columns>(a.other_values, first, other_step, other_end - next.first);
    if (owns_keys && threadIdx.x < 2 * columns) {
      const int query = threadIdx.x % columns;
      copy_async<1>(next.of_queries + threadIdx.x,
                    (threadIdx.x < columns ? a.logsumexp : a.levels) + next.scores + next.first,
                    next.first + query < a.queries ? query : -1);
    }
  };

  await_earlier_kernels(a);
  own_sides.template fill<attention_rows>(a.own_sides, own_start, own_step, own_length - own_first);
  if constexpr (!is_forward)
    own_values.template fill<attention_rows>(a.own_values, own_start, own_step, own_length - own_first);
  start(0);
  end_copy_group();
  std::uint64_t random_key = 0;
  if constexpr (Form::drops) random_key = *a.random_key;
  float sums[Sides::eights][4]{}, value_sums[Values::eights][4]{};
  float highest[2]{no_score, no_score}, totals[2]{};
  if constexpr (Form::pass == AttentionPass::queries) {
    // The level of a query is the mean of its weights' gradients, under those weights.
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const int own = min(row + 8 * half, own_length - own_first - 1);
      totals[half] =
          sum_in_row(Values::template dot_in_memory<Second>(a.second, a.own_values, own_start + own * own_step));
      highest[half] = a.logsumexp[turn_of(0).scores + own_first + own];
      if (own == row + 8 * half && threadIdx.x % 4 == 0) a.levels[turn_of(0).scores + own_first + own] = totals[half];
    }
  }

#pragma unroll 1
  for (int number = 0; number < turns; ++number) {
    await_copy_groups<0>();
    __syncthreads();
    start(number + 1);
    end_copy_group();
    const Turn now = turn_of(number);
    const int first_query = owns_keys ? now.first : warp_first, first_key = owns_keys ? warp_first : now.first;
    const int query_end = first_query + (owns_keys ? columns : 16), key_end = first_key + (owns_keys ? 16 : columns);
    if (warp_first >= own_length || (Form::is_causal && first_key >= query_end)) continue;

    // Calls `visit(n, i, query, key)` for each of the lane's scores.
    const auto for_each = [&](auto visit) {
#pragma unroll
      for (int n = 0; n < eights; ++n) {
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          const int own = own_first + row + i / 2 * 8, other = now.first + 8 * n + threadIdx.x % 4 * 2 + i % 2;
          visit(n, i, owns_keys ? other : own, owns_keys ? own : other);
        }
      }
    };
    const auto kept = [&](int query, int key) {
      if constexpr (!Form::drops) return 1.0F;
      return backend::keeps(random_key, (now.scores + query) * a.keys + key, a.threshold) ? a.kept_factor : 0.0F;
    };
    float scores[eights][4]{};
    own_sides.dot_rows(scores, now.sides);
    for_each([&](int n, int i, int, int) { scores[n][i] *= a.scale; });
    if (Form::mask_axes > 0 || query_end > a.queries || key_end > a.keys ||
        (Form::is_causal && key_end > first_query + 1)) {
      const float* const mask = a.mask + sample * a.mask_steps[0] + now.head * a.mask_steps[1];
      for_each([&](int n, int i, int query, int key) {
        bool sees = query < a.queries && key < a.keys && (!Form::is_causal || key <= query);
        if constexpr (Form::mask_axes > 0) {
          const std::int64_t of_query = Form::mask_axes > 1 ? min(query, a.queries - 1) * a.mask_steps[2] : 0;
          sees &= __ldg(mask + of_query + min(key, a.keys - 1) * static_cast<int>(a.mask_steps[3])) != 0;
        }
        if (!sees) scores[n][i] = __uint_as_float(0xFF800000U);
      });
    }

    if constexpr (is_forward) {
      float higher[2]{highest[0], highest[1]};
      for_each([&](int n, int i, int, int) { higher[i / 2] = fmaxf(higher[i / 2], scores[n][i]); });
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        higher[half] = merged_in_row(higher[half], [](float x, float y) { return fmaxf(x, y); });
        const float fading = rough_exp(highest[half] - higher[half]);
        highest[half] = higher[half];
        totals[half] *= fading;
#pragma unroll
        for (int i = 0; i < 2 * Values::eights; ++i) value_sums[i / 2][2 * half + i % 2] *= fading;
      }
      for_each([&](int n, int i, int query, int key) {
        const float power = rough_exp(scores[n][i] - highest[i / 2]);
        totals[i / 2] += power;
        scores[n][i] = power * kept(query, key);
      });
    } else {
      float gradients[eights][4]{};
      own_values.dot_rows(gradients, now.values);
      for_each([&](int n, int i, int query, int key) {
        const float* const of_query = now.of_queries + (query - now.first);
        const float weight = rough_exp(scores[n][i] - (owns_keys ? of_query[0] : highest[i / 2]));
        const float factor = kept(query, key);
        gradients[n][i] = weight * (gradients[n][i] * factor - (owns_keys ? of_query[columns] : totals[i / 2]));
        scores[n][i] = weight * factor;
      });
      now.sides.add_weighted(sums, gradients);
    }
    if constexpr (is_forward || owns_keys) now.values.add_weighted(value_sums, scores);
  }
  await_copy_groups<0>();

#pragma unroll
  for (int half = 0; half < 2; ++half) {
    const int own = row + 8 * half;
    float total = is_forward ? sum_in_row(totals[half]) : 1;
    if (total == 0) total = 1;
    if (own_first + own >= own_length) continue;
    const std::int64_t place = own_start + own * own_step;
    if constexpr (is_forward) {
      Values::template write<First>(a.first, place, value_sums, half, 1 / total);
      if (threadIdx.x % 4 == 0) a.logsumexp[turn_of(0).scores + own_first + own] = highest[half] + logf(total);
    } else {
      Sides::template write<First>(a.first, place, sums, half, a.scale);
    }
    if constexpr (owns_keys) Values::template write<Second>(a.second, place, value_sums, half, 1);
  }
}

}  // namespace oribi::cuda
