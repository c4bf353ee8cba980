// What a chain does with one picture: maps, and the three passes of a convolution, in bfloat16.
#include "kernels/chain_boxes.cuh"
#include "kernels/dialect.cuh"

namespace oribi::cuda::chain {

template <BoxWindows Windows>
struct Sliding {
  static constexpr int cell_chunks = Windows.box.chunks(), chunks = Windows.chunks(), steps = Windows.steps();

  unsigned first = shared_start() + Windows.box.start +
                   (Windows.top - top_of<Windows.box>(rank())) * Windows.box.row_bytes +
                   (Windows.left - Windows.box.left) * chunk_bytes;

  /// Of the first window of an output, which has `Side` x `Side` of them.
  template <int Height, int Width, int Side = 1>
  __device__ unsigned corner(unsigned output) const {
    constexpr int across = Side * Windows.stride_x / Windows.box.step * chunk_bytes;
    constexpr int down = Side * Windows.stride_y * Windows.box.row_bytes;
    return first + output * across + quotient<Width, Height * Width + 16>(output) * (down - Width * across);
  }

  /// From a corner. Beyond the last chunk it is that one's, whose products are dropped or meet zeros.
  __device__ static int offset(unsigned chunk) {
    chunk = min(chunk, chunks - 1U);
    const unsigned tap = chunk / cell_chunks;
    return tap / Windows.across * Windows.dilation_y * Windows.box.row_bytes +
           tap % Windows.across * Windows.dilation_x * chunk_bytes + chunk % cell_chunks * Windows.box.plane_bytes;
  }

  /// Which entry of a window, by taps and then channels, a value of its chunks is; negative if it is only filling.
  __device__ static int entry(unsigned value) {
    if constexpr (Windows.box.values % 8 == 0) return value < 8 * chunks ? static_cast<int>(value) : -1;
    const unsigned in_cell = value % (8 * cell_chunks);
    const bool is_real = value < 8 * chunks && in_cell < Windows.box.values;
    return is_real ? static_cast<int>(value / (8 * cell_chunks) * Windows.box.values + in_cell) : -1;
  }
};

/// The block's part of a stage.
template <StageForm Form>
struct Share {
  int part = blockIdx.x / Form.slices, slice = rank() % Form.slices;
  int first = rank() / Form.slices * Form.share;
  int end = min(first + Form.share, Form.height* Form.width);
};

/// Warps take tiles as they come free. They so get out of step, and one's epilogue runs beside another's products.
template <StageForm Form, class Work>
__device__ void for_each_tile(Work work) {
  constexpr int tiles = Form.tiles(), dealt = Form.leads_phase != 0 ? Workers::warps : 0;
  const auto next = []() -> unsigned {
    if constexpr (tiles <= dealt) return tiles;
    unsigned taken = 0;
    // An addition would be wrapped in a vote of the warp.
    if (threadIdx.x % 32 == 0)
      asm volatile("atom.shared.inc.u32 %0, [%1], 0x7FFFFFFF;"
                   : "=r"(taken)
                   : "r"(shared_start() + counters_start + 4 * Form.counter));
    return dealt + __shfl_sync(full_warp, taken, 0);
  };
#pragma unroll 1
  for (unsigned tile = dealt > 0 && Workers::is_own() ? warp() : next(); tile < tiles; tile = next()) work(tile);
}

/// `Count` values from a multiple of that on, in a row of `Length`; zeros beyond it.
template <int Count, int Length>
__device__ Pack<float, Count> load_run(const float* row, int first, bool is_there) {
  constexpr int width = Length % 4 == 0 ? 4 : 1;
  Pack<float, Count> run{};
#pragma unroll
  for (int i = 0; i < Count; i += width) {
    Pack<float, width> pack{};
    if (is_there && first + i < Length) pack = load<width>(row + (first + i));
#pragma unroll
    for (int j = 0; j < width; ++j) run[i + j] = pack[j];
  }
  return run;
}

/// A slice of the filter, rounded into 8 x 8 matrices, by eights of columns and then chunks. The columns are shuffled
/// so that those of a lane's results are neighbours.
template <StageForm Form>
struct FilterSlice {
  using Source = Sliding<Form.source>;
  static constexpr int chunks = 2 * Source::steps, run = 2 * Form.eights, bytes = Form.filter_bytes();
  static constexpr int items = Form.is_backward != 0 ? bytes / chunk_bytes : bytes / (2 * run);
  static constexpr int columns = Form.columns();

  __device__ static unsigned tile_of(unsigned item) {
    return Form.column_tiles == 1 ? 0 : quotient<32 * chunks, items>(item);
  }

  __device__ static auto fetch(const float* filter, int slice, unsigned item) {
    if constexpr (Form.is_backward != 0) {
      constexpr int filters = Form.source.box.values, last_tap = Form.source.down * Form.source.across - 1;
      const unsigned chunk = item / 8 % chunks;
      const unsigned eight = item / 8 / chunks;
      const int column =
          slice * columns + (eight / Form.eights * 4 + item % 8 / 2) * run + eight % Form.eights * 2 + item % 2;
      const int tap = last_tap - chunk / Source::cell_chunks;
      return load_run<8, filters>(filter + (tap * Form.n + column) * filters, chunk % Source::cell_chunks * 8,
                                  tap >= 0 && column < Form.n);
    } else {
      const unsigned tile = tile_of(item);
      const int entry = Source::entry(item / 4 - tile * 8 * chunks);
      return load_run<run, Form.n>(filter + entry * Form.n, slice * columns + (tile * 4 + item % 4) * run, entry >= 0);
    }
  }

  template <int Count>
  __device__ static void put(Words* slice, unsigned item, const Pack<float, Count>& values) {
    if constexpr (Form.is_backward != 0) {
      slice[item] = rounded_chunk(values);
    } else {
      unsigned* const to = slice->values + (item + tile_of(item) * (Form.eights - 1) * 32 * chunks);
#pragma unroll
      for (int i = 0; i < Form.eights; ++i) to[i * 32 * chunks] = bfloat16_pair(values[2 * i], values[2 * i + 1]);
    }
  }
};

template <StageForm Form>
__global__ void pack_filter_kernel(const __grid_constant__ Pack<void*, 2> arrays) {
  using Slice = FilterSlice<Form>;
  const unsigned item = blockIdx.x * blockDim.x + threadIdx.x;
  await_earlier_kernels(arrays);
  if (item >= Slice::items) return;
  Slice::put(static_cast<Words*>(arrays[1]) + blockIdx.y * (Slice::bytes / chunk_bytes), item,
             Slice::fetch(static_cast<const float*>(arrays[0]), blockIdx.y, item));
}

template <StageForm Form, class Own>
__device__ void load_filter(const float* filter) {
  using Slice = FilterSlice<Form>;
  Own::template move<Slice::items, 48 / Slice::run>(
      [&](unsigned item) { return Slice::fetch(filter, Share<Form>().slice, item); },
      [](unsigned item, const auto& values) {
        Slice::put(chain_shared + Form.filter_start / chunk_bytes, item, values);
      });
}

template <StageForm Form, class Own>
__device__ void load_filter(const std::uint8_t* packed) {
  constexpr int bytes = Form.filter_bytes();
  const std::uint8_t* const from = packed + Share<Form>().slice * bytes;
#pragma unroll 1
  for (unsigned at = Own::lane() * chunk_bytes; at < bytes; at += Own::threads * chunk_bytes)
    copy_chunk_async(shared_start() + Form.filter_start + at, from + at, true);
}

/// A warp's 32 pixels by 8 * `eights` columns. Its lane (g, t) has run t of the columns, for pixels g, 8 + g, 16 + g
/// and 24 + g, or else for the four cells of a pool's window g.
template <StageForm Form>
class ConvolutionTile {
 public:
  static constexpr bool pools = Form.pools != 0;
  static constexpr int run = 2 * Form.eights, own_outputs = pools ? 1 : 4;

  __device__ void multiply(int first_output, int last_output, int column_tile) {
    using Source = Sliding<Form.source>;
    const unsigned lane = threadIdx.x % 32;
    unsigned corners[2];
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      const unsigned output = min(first_output + static_cast<int>(pools ? lane % 8 : 16 * i + lane % 16), last_output);
      corners[i] = Source().template corner<Form.height, Form.width, pools ? 2 : 1>(output);
      if constexpr (pools) {
        corners[i] +=
            i * Form.source.stride_y * Form.source.box.row_bytes +
            (lane / 8 % 2 != mirrors(lane % 8) ? Form.source.stride_x / Form.source.box.step * chunk_bytes : 0);
      }
    }
    constexpr int eight_bytes = 256 * Source::steps;
    unsigned filter = shared_start() + Form.filter_start + (column_tile * Form.eights + lane / 16) * eight_bytes +
                      lane % 16 * chunk_bytes;
    // A turn for each row of the window, which keeps the code short and quick to compile.
    constexpr int turns = Source::chunks / Form.source.down % 2 == 0 ? Form.source.down : 1,
                  steps = Source::steps / turns;
#pragma unroll 1
    for (int turn = 0; turn < turns; ++turn) {
#pragma unroll
      for (int step = 0; step < steps; ++step) {
        const int own =
            Source::offset(2 * step) + lane / 16 * (Source::offset(2 * step + 1) - Source::offset(2 * step));
        const Words rows[]{load_matrices(corners[0] + own), load_matrices(corners[1] + own)};
#pragma unroll
        for (int j = 0; j < Form.eights; j += 2) {
          const unsigned from = filter + j * eight_bytes + step * 256;
          const Words columns = Form.is_backward != 0 ? load_matrices(from) : load_transposed_matrices(from);
#pragma unroll
          for (int i = 0; i < 4; ++i)
            multiply_tile<Bfloat16>(sums_[i / 2][j + i % 2], rows[i / 2], columns[i % 2 * 2], columns[i % 2 * 2 + 1]);
        }
      }
      for (unsigned& corner : corners) corner += Form.source.dilation_y * Form.source.box.row_bytes;
      filter += steps * 256;
    }
  }

  /// For the lane's u-th pixel, in one of its columns.
  __device__ float result(int u, int column) const { return sums_[u / 2][column / 2][u % 2 * 2 + column % 2]; }

  /// Of the lane's window. The first of equals wins.
  __device__ float largest(int column, std::uint8_t& argmax) const {
    const auto cell = [&](int u) { return result(u, column); };
    const float top = printed::maximum(cell(0), cell(1));
    const float bottom = printed::maximum(cell(2), cell(3));
    const bool is_below = bottom > top;
    const float rise = is_below ? cell(3) - cell(2) : cell(1) - cell(0);
    argmax = (is_below ? 2 : 0) + (rise * (mirrors(threadIdx.x % 32 / 4) ? -1.0F : 1.0F) > 0 ? 1 : 0);
    return printed::maximum(top, bottom);
  }

 private:
  /// Windows from 4 on take their right cell first, since every second cell alone would use only half the banks.
  __device__ static bool mirrors(int window) { return window >= 4; }

  float sums_[2][Form.eights][4]{};
};

/// Adds up `Terms` arrays in the scratch, and calls `put(row, column, sum)`.
template <StageForm Form, int Terms, int Rows, int Pitch, class Put>
__device__ void sum_scratch(Put put) {
  constexpr int columns = Form.columns();
  const float* const scratch = reinterpret_cast<const float*>(chain_shared) + Form.scratch_start / 4;
  for (unsigned item = threadIdx.x; item < Rows * columns; item += All::threads) {
    float sum = 0;
#pragma unroll
    for (int term = 0; term < Terms; ++term) sum += scratch[(term * Rows + item / columns) * Pitch + item % columns];
    put(item / columns, item % columns, sum);
  }
}

/// A convolution or its input gradient, through its epilogue.
template <StageForm Form, class Epilogue>
__device__ void convolve(const Epilogue& epilogue, const float* bias, std::uint8_t* pool_argmax) {
  using Tile = ConvolutionTile<Form>;
  constexpr int V = Epilogue::width, packs = Tile::run / V, totals = Epilogue::totals, columns = Form.columns();
  const Share<Form> share;
  const int g = threadIdx.x % 32 / 4;
  for_each_tile<Form>([&](unsigned number) {
    const int first_output = share.first + number / Form.column_tiles * 8 * Tile::own_outputs;
    const int own_column = (number % Form.column_tiles * 4 + threadIdx.x % 4) * Tile::run;
    const auto column = [&](int pack) { return share.slice * columns + own_column + V * pack; };
    const auto is_there = [&](int u, int pack) {
      return first_output + 8 * u + g < share.end && column(pack) < Form.n;
    };
    const auto index = [&](int u, int pack) {
      const int output = picture() * Form.height * Form.width + min(first_output + 8 * u + g, share.end - 1);
      return output * Form.n + min(column(pack), Form.n - V);
    };
    typename Epilogue::Fetched fetched[packs][Tile::own_outputs];
    typename Epilogue::Channel channels[packs];
    const auto fetch = [&](int pack) {
      channels[pack] = epilogue.channel(min(column(pack), Form.n - V));
#pragma unroll
      for (int u = 0; u < Tile::own_outputs; ++u)
        fetched[pack][u] = epilogue.fetch(index(u, pack), min(column(pack), Form.n - V));
    };
    const auto added = load_run<Tile::run, Form.n>(bias, column(0), Form.has_bias != 0);
#pragma unroll
    for (int pack = 0; pack < packs * Form.fetches_early; ++pack) fetch(pack);
    Tile tile;
    if (first_output < share.end) tile.multiply(first_output, share.end - 1, number % Form.column_tiles);

#pragma unroll
    for (int pack = 0; pack < packs; ++pack) {
      if constexpr (Form.fetches_early == 0) fetch(pack);
      Pack<float, V> results[Tile::own_outputs];
      Pack<std::uint8_t, V> argmaxes;
#pragma unroll
      for (int i = 0; i < V * Tile::own_outputs; ++i) {
        float& result = results[i / V][i % V];
        result = Tile::pools ? tile.largest(V * pack + i % V, argmaxes[i % V]) : tile.result(i / V, V * pack + i % V);
        if constexpr (Form.has_bias != 0) result += added[V * pack + i % V];
      }
      float sums[V * totals + 1]{};
      // Registers have no indices, so in a loop the values move up instead.
#pragma unroll(Form.is_long_epilogue != 0 ? 1 : 4)
      for (int u = 0; u < Tile::own_outputs; ++u) {
        if (is_there(u, pack)) {
          if constexpr (Tile::pools) store(pool_argmax + index(u, pack), argmaxes);
          epilogue.finish(index(u, pack), results[0], fetched[pack][0], channels[pack], sums);
        }
#pragma unroll
        for (int next = 1; next < Tile::own_outputs; ++next) {
          results[next - 1] = results[next];
          fetched[pack][next - 1] = fetched[pack][next];
        }
      }
#pragma unroll
      for (int i = 0; i < V * totals; ++i) {
#pragma unroll
        for (int distance = 4; distance < 32; distance *= 2) sums[i] += __shfl_xor_sync(full_warp, sums[i], distance);
        const int place = (number / Form.column_tiles * totals + i / V) * columns + own_column + V * pack + i % V;
        if (g == 0) store_shared_word(shared_start() + Form.scratch_start + 4 * place, __float_as_uint(sums[i]));
      }
    }
  });
}

/// After a barrier.
template <StageForm Form>
__device__ void leave_totals(float* parts) {
  constexpr int columns = Form.columns();
  const Share<Form> share;
  sum_scratch<Form, Form.row_tiles, Form.totals, columns>([&](int total, int own_column, float sum) {
    const int column = share.slice * columns + own_column;
    if (column < Form.n) parts[(share.part * Form.totals + total) * Form.n + column] = sum;
  });
}

/// The block's part of a filter gradient, with the bias gradient in a row after it.
template <StageForm Form>
struct GradientPart {
  static constexpr int entries = Form.source.down * Form.source.across * Form.source.box.values, rows = Form.rows();

  Share<Form> share;
  float* first;

  __device__ explicit GradientPart(float* parts) : first(parts + share.part * (entries + Form.has_bias) * Form.n) {}

  /// For one of the block's rows; negative if it has none. The bias's is the first of a chunk of ones.
  __device__ int entry_of(int own_row) const {
    const int row = share.slice * rows + own_row;
    return Form.has_bias != 0 && row == 8 * Form.source.chunks() ? entries : Sliding<Form.source>::entry(row);
  }
};

template <StageForm Form>
__device__ void sum_filter_gradient(float* parts) {
  using Source = Sliding<Form.source>;
  using Gradient = Sliding<Form.gradient>;
  constexpr int tiles = Form.row_tiles * Form.column_tiles, rows = Form.rows(), pitch = Form.scratch_pitch();
  const GradientPart<Form> part(parts);
  const Share<Form>& share = part.share;
  const Source source;
  const Gradient gradient;
  const unsigned lane = threadIdx.x % 32;
  for_each_tile<Form>([&](unsigned number) {
    const int group = number / tiles;
    const int first_row = number % tiles / Form.column_tiles * 16 * Form.sixteens;
    const int first_column = number % Form.column_tiles * 8 * Form.eights;
    unsigned row_offsets[Form.sixteens];
    unsigned moves[Form.sixteens];
    int column_offsets[Form.eights / 2];
#pragma unroll
    for (int i = 0; i < Form.sixteens; ++i) {
      const int chunk = (share.slice * rows + first_row) / 8 + 2 * i + lane / 8 % 2;
      moves[i] = Form.has_bias == 0 || chunk < Source::chunks ? 1 : 0;
      row_offsets[i] = settled(moves[i] != 0 ? Source::offset(chunk) : shared_start() + ones_start);
      moves[i] = settled(moves[i]);
    }
#pragma unroll
    for (int j = 0; j < Form.eights / 2; ++j)
      column_offsets[j] = Gradient::offset(first_column / 8 + 2 * j + lane / 16);
    float sums[Form.sixteens][Form.eights][4]{};
#pragma unroll 2
    for (int first = share.first + 16 * group; first < share.end; first += 16 * Form.groups) {
      // Beyond the last pixel dy is zero, and x is that of the last.
      const unsigned x_pixel = min(first + lane / 16 * 8 + lane % 8, share.end - 1U);
      const unsigned dy_pixel = first + lane % 16;
      const unsigned x = source.template corner<Form.height, Form.width>(x_pixel);
      const unsigned dy = gradient.template corner<Form.height, Form.width>(dy_pixel);
      Words factors[Form.sixteens];
#pragma unroll
      for (int i = 0; i < Form.sixteens; ++i) factors[i] = load_transposed_matrices(x * moves[i] + row_offsets[i]);
#pragma unroll
      for (int j = 0; j < Form.eights; j += 2) {
        const Words columns =
            load_transposed_matrices(dy_pixel < share.end ? dy + column_offsets[j / 2] : shared_start());
#pragma unroll
        for (int i = 0; i < 2 * Form.sixteens; ++i)
          multiply_tile<Bfloat16>(sums[i / 2][j + i % 2], factors[i / 2], columns[i % 2 * 2], columns[i % 2 * 2 + 1]);
      }
    }

#pragma unroll
    for (int i = 0; i < 2 * Form.sixteens; ++i) {
      const int row = first_row + 8 * i + lane / 4;
      const int entry = part.entry_of(row);
      if (entry < 0) continue;
      const int own_column = first_column + lane % 4 * 2;
      float* const to = Form.groups == 1 ? part.first + (entry * Form.n + own_column)
                                         : reinterpret_cast<float*>(chain_shared) + Form.scratch_start / 4 +
                                               (group * rows + row) * pitch + own_column;
#pragma unroll
      for (int j = 0; j < Form.eights; ++j) {
        const Pack<float, 2> pair{sums[i / 2][j][i % 2 * 2], sums[i / 2][j][i % 2 * 2 + 1]};
        const int room = Form.groups > 1 || Form.n % (8 * Form.eights) == 0 ? 2 : Form.n - own_column - 8 * j;
        if constexpr (Form.groups > 1 || Form.n % 2 == 0) {
          if (room > 0) store(to + 8 * j, pair);
        } else {
          if (room > 0) to[8 * j] = pair[0];
          if (room > 1) to[8 * j + 1] = pair[1];
        }
      }
    }
  });
}

/// After a barrier, if groups have shared the pixels.
template <StageForm Form>
__device__ void leave_filter_gradient(float* parts) {
  const GradientPart<Form> part(parts);
  sum_scratch<Form, Form.groups, Form.rows(), Form.scratch_pitch()>([&](int row, int column, float sum) {
    if (part.entry_of(row) >= 0 && column < Form.n) part.first[part.entry_of(row) * Form.n + column] = sum;
  });
}

/// A picture's `Size` elements, where each pixel has `Channels`.
template <int Size, int Channels, class Map>
__device__ void map_picture(const Map& map) {
  constexpr int V = Map::width, share = (Size / V + blocks - 1) / blocks;
  const auto place = [](unsigned item) { return V * min(rank() * share + item, Size / V - 1U); };
  const auto index = [&](unsigned item) { return static_cast<int>(picture() * Size + place(item)); };
  All::move<share, 4>([&](unsigned item) { return map.fetch(index(item), place(item) % Channels); },
                      [&](unsigned item, const typename Map::Fetched& fetched) {
                        Pack<float, V> none{};
                        if (rank() * share + item < Size / V)
                          map.finish(index(item), none, fetched, map.channel(place(item) % Channels));
                      });
}

}  // namespace oribi::cuda::chain
