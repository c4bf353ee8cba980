// Windows that keep the channels apart: depthwise convolutions and max pools.

// A last group that is short repeats its last member.
void depthwise(const ChannelWindows& given, const float* weights, const Index* weight_rows, float* y, Rows y_rows,
               Activation activation) {
  constexpr int group = 6;
  const ChannelWindows windows = given;
  for (Index first = 0; first < windows.pixel_count; first += group) {
    std::array<const float*, group> x;
    std::array<float*, group> to;
    ORIBI_UNROLLED for (int i = 0; i < group; ++i) {
      const Index pixel = std::min(first + i, windows.pixel_count - 1);
      x[i] = windows.x + windows.pixels[pixel];
      to[i] = y + y_rows[pixel];
    }
    for_lanes(windows.channels, [&](auto tag, Index c) HWY_ATTR {
      std::array<hn::Vec<decltype(tag)>, group> sums{};
      ORIBI_UNROLLED for (int i = 0; i < group; ++i) sums[i] = hn::Zero(tag);
      for (Index t = 0; t < windows.tap_count; ++t) {
        const auto weight = hn::LoadU(tag, weights + weight_rows[t] + c);
        const Index offset = windows.taps[t] + c;
        ORIBI_UNROLLED for (int i = 0; i < group; ++i) sums[i] =
            hn::MulAdd(hn::LoadU(tag, x[i] + offset), weight, sums[i]);
      }
      ORIBI_UNROLLED for (int i = 0; i < group; ++i) hn::StoreU(activated(tag, sums[i], activation, c), tag, to[i] + c);
    });
  }
}

template <int Taps, int Stride>
void slide_along(const DepthwiseLine& given, Activation activation) {
  constexpr int cells = 8;
  constexpr int span = (cells - 1) * Stride + Taps;
  const Floats tag;
  const DepthwiseLine line = given;
  for (Index first = 0; first < line.columns.output; first += cells) {
    const Index origin = line.columns.origin(first);
    const Index count = line.columns.output - first;
    unsigned inside = 0;
    for (int i = 0; i < span; ++i) inside |= origin + i >= 0 && origin + i < line.columns.input ? 1U << i : 0;
    for (Index next = 0; next < line.channels; next += lanes) {
      const Index c = std::min(next, line.channels - lanes);  // The last vector may overlap the one before.
      std::array<Vector, cells> sums{};
      ORIBI_UNROLLED for (int i = 0; i < cells; ++i) sums[i] = hn::Zero(tag);
      for (Index r = 0; r < line.rows; ++r) {
        std::array<Vector, Taps> weights{};
        ORIBI_UNROLLED for (int t = 0; t < Taps; ++t) weights[t] =
            hn::LoadU(tag, line.weights + (r * Taps + t) * line.channels + c);
        Index at = r * line.row_stride + origin * line.channels + c;
        ORIBI_UNROLLED for (int i = 0; i < span; ++i, at += line.channels) {
          if (HWY_UNLIKELY((inside & 1U << i) == 0)) continue;
          const auto value = hn::LoadU(tag, line.x + at);
          ORIBI_UNROLLED for (int t = i % Stride; t < Taps; t += Stride) {
            const int cell = (i - t) / Stride;
            if (cell >= 0 && cell < cells) sums[cell] = hn::MulAdd(value, weights[t], sums[cell]);
          }
        }
      }
      ORIBI_UNROLLED for (int i = 0; i < cells; ++i) {
        if (i < count)
          hn::StoreU(activated(tag, sums[i], activation, c), tag, line.y + (first + i) * line.channels + c);
      }
    }
  }
}

void depthwise_line(const DepthwiseLine& line, Activation activation) {
  const bool is_strided = line.columns.stride == 2;
  if (line.columns.taps == 3) return (is_strided ? slide_along<3, 2> : slide_along<3, 1>)(line, activation);
  (is_strided ? slide_along<5, 2> : slide_along<5, 1>)(line, activation);
}

void depthwise_filter_gradient(const ChannelWindows& given, const float* dy, float* dweights) {
  constexpr int group = 5;
  const ChannelWindows windows = given;
  for (Index first = 0; first < windows.tap_count; first += group) {
    std::array<const float*, group> x;
    ORIBI_UNROLLED for (int t = 0; t < group; ++t) x[t] =
        windows.x + windows.taps[std::min(first + t, windows.tap_count - 1)];
    for_lanes(windows.channels, [&](auto tag, Index c) HWY_ATTR {
      std::array<hn::Vec<decltype(tag)>, group> sums{};
      ORIBI_UNROLLED for (int t = 0; t < group; ++t) sums[t] = hn::Zero(tag);
      for (Index i = 0; i < windows.pixel_count; ++i) {
        const auto gradient = hn::LoadU(tag, dy + i * windows.channels + c);
        const Index offset = windows.pixels[i] + c;
        ORIBI_UNROLLED for (int t = 0; t < group; ++t) sums[t] =
            hn::MulAdd(hn::LoadU(tag, x[t] + offset), gradient, sums[t]);
      }
      ORIBI_UNROLLED for (int t = 0; t < group; ++t) {
        if (first + t >= windows.tap_count) continue;
        float* const to = dweights + (first + t) * windows.channels + c;
        hn::StoreU(hn::Add(hn::LoadU(tag, to), sums[t]), tag, to);
      }
    });
  }
}

/// Neighbouring windows that all have these taps inside the image. Taking several hides the latency of a comparison.
template <int Cells, bool keeps_argmaxes>
HWY_INLINE void pool_cells(const PoolLine& line, Index cell, Range taps, const float* x, Index rows, float* y,
                           void* argmaxes) {
  const Index row_size = line.columns.input * line.channels;
  const Index step = line.columns.stride * line.channels;
  const float* const corner = x + (line.columns.origin(cell) + taps.begin) * line.channels;
  for_lanes(line.channels, [&](auto tag, Index c) HWY_ATTR {
    const hn::Rebind<std::int32_t, decltype(tag)> integers;
    const hn::Rebind<std::uint8_t, decltype(tag)> bytes;
    std::array<hn::Vec<decltype(tag)>, Cells> best{};
    std::array<hn::Vec<decltype(integers)>, Cells> argmax{};
    ORIBI_UNROLLED for (int i = 0; i < Cells; ++i) {
      best[i] = hn::LoadU(tag, corner + i * step + c);
      argmax[i] = hn::Set(integers, static_cast<std::int32_t>(line.first_tap + taps.begin));
    }
    for (Index r = 0; r < rows; ++r) {
      for (Index s = r == 0 ? 1 : 0; s < taps.size(); ++s) {
        const auto tap =
            hn::Set(integers, static_cast<std::int32_t>(line.first_tap + r * line.columns.taps + taps.begin + s));
        ORIBI_UNROLLED for (int i = 0; i < Cells; ++i) {
          const auto value = hn::LoadU(tag, corner + r * row_size + s * line.channels + c + i * step);
          const auto stays = hn::Or(hn::Le(value, best[i]), hn::IsNaN(best[i]));
          best[i] = hn::IfThenElse(stays, best[i], value);
          if constexpr (keeps_argmaxes) argmax[i] = hn::IfThenElse(hn::RebindMask(integers, stays), argmax[i], tap);
        }
      }
    }
    ORIBI_UNROLLED for (int i = 0; i < Cells; ++i) {
      const Index at = (cell + i) * line.channels + c;
      hn::StoreU(best[i], tag, y + at);
      if (keeps_argmaxes && line.wide_argmaxes) {
        hn::StoreU(argmax[i], integers, static_cast<std::int32_t*>(argmaxes) + at);
      } else if (keeps_argmaxes) {
        hn::StoreU(hn::DemoteTo(bytes, argmax[i]), bytes, static_cast<std::uint8_t*>(argmaxes) + at);
      }
    }
  });
}

template <bool keeps_argmaxes>
void pool_line(const PoolLine line, const float* x, Index rows, float* y, void* argmaxes) {
  constexpr int group = 4;
  const Range whole = line.columns.within(line.columns.input);
  const Index whole_end = std::min(whole.end, line.columns.output);
  for (Index cell = 0; cell < line.columns.output;) {
    if (cell >= whole.begin && cell + group <= whole_end) {
      pool_cells<group, keeps_argmaxes>(line, cell, {0, line.columns.taps}, x, rows, y, argmaxes);
      cell += group;
    } else {
      pool_cells<1, keeps_argmaxes>(line, cell, line.columns.taps_inside(cell), x, rows, y, argmaxes);
      ++cell;
    }
  }
}

void max_pool(const PoolLine& line, const float* x, Index rows, float* y, void* argmaxes) {
  (argmaxes != nullptr ? pool_line<true> : pool_line<false>)(line, x, rows, y, argmaxes);
}

void max_pool_gradient(const PoolLine& given, const float* dy, const void* argmaxes, float* dx, bool add) {
  const PoolLine line = given;
  for (Index cell = 0; cell < line.columns.output; ++cell) {
    const Range taps = line.columns.taps_inside(cell);
    for_lanes(line.channels, [&](auto tag, Index c) HWY_ATTR {
      const hn::Rebind<std::int32_t, decltype(tag)> integers;
      const hn::Rebind<std::uint8_t, decltype(tag)> bytes;
      const Index at = cell * line.channels + c;
      const auto gradient = hn::LoadU(tag, dy + at);
      const auto argmax =
          line.wide_argmaxes
              ? hn::LoadU(integers, static_cast<const std::int32_t*>(argmaxes) + at)
              : hn::PromoteTo(integers, hn::LoadU(bytes, static_cast<const std::uint8_t*>(argmaxes) + at));
      for (Index s = taps.begin; s < taps.end; ++s) {
        const auto won = hn::Eq(argmax, hn::Set(integers, static_cast<std::int32_t>(line.first_tap + s)));
        const auto share = hn::IfThenElseZero(hn::RebindMask(tag, won), gradient);
        float* const to = dx + (line.columns.origin(cell) + s) * line.channels + c;
        hn::StoreU(add ? hn::Add(hn::LoadU(tag, to), share) : share, tag, to);
      }
    });
  }
}
