// Pools.

/// The taps of a window's row are summed in runs, which keeps the rounding of a large window small.
void average_pool(const PoolLine& given, const float* x, Index rows, float* y) {
  constexpr Index longest_run = 128;
  const PoolLine line = given;
  const Index row_size = line.columns.input * line.channels;
  for (Index cell = 0; cell < line.columns.output; ++cell, y += line.channels) {
    const Range taps = line.columns.taps_inside(cell);
    const float* const corner = x + (line.columns.origin(cell) + taps.begin) * line.channels;
    const auto count = static_cast<float>(rows * taps.size());
    cover_lanes(line.channels, [&](auto tag, Index c) HWY_ATTR {
      auto total = hn::Zero(tag);
      for (Index r = 0; r < rows; ++r) {
        const float* values = corner + r * row_size + c;
        for (Index left = taps.size(); left > 0; left -= longest_run) {
          auto sum = hn::Zero(tag);
          for (Index s = std::min(left, longest_run); s > 0; --s, values += line.channels)
            sum = hn::Add(sum, hn::LoadU(tag, values));
          total = hn::Add(total, sum);
        }
      }
      hn::StoreU(hn::Div(total, hn::Set(tag, count)), tag, y + c);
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
  cover_lanes(line.channels, [&](auto tag, Index c) HWY_ATTR {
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
