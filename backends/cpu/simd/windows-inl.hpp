// Windows that keep the channels apart: depthwise convolutions and max pools.

// A last group that is short repeats its last member.
void depthwise(const ChannelWindows& given, const float* weights, const Index* weight_rows, float* y, Rows y_rows,
               Ending ending) {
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
      std::array<hn::Vec<decltype(tag)>, group> sums;
      ORIBI_UNROLLED for (int i = 0; i < group; ++i) sums[i] = hn::Zero(tag);
      for (Index t = 0; t < windows.tap_count; ++t) {
        const auto weight = hn::LoadU(tag, weights + weight_rows[t] + c);
        const Index offset = windows.taps[t] + c;
        ORIBI_UNROLLED for (int i = 0; i < group; ++i) sums[i] =
            hn::MulAdd(hn::LoadU(tag, x[i] + offset), weight, sums[i]);
      }
      ORIBI_UNROLLED for (int i = 0; i < group; ++i) hn::StoreU(ended(tag, sums[i], ending, c), tag, to[i] + c);
    });
  }
}

void depthwise_filter_gradient(const ChannelWindows& given, const float* dy, float* dweights) {
  constexpr int group = 5;
  const ChannelWindows windows = given;
  for (Index first = 0; first < windows.tap_count; first += group) {
    std::array<const float*, group> x;
    ORIBI_UNROLLED for (int t = 0; t < group; ++t) x[t] =
        windows.x + windows.taps[std::min(first + t, windows.tap_count - 1)];
    for_lanes(windows.channels, [&](auto tag, Index c) HWY_ATTR {
      std::array<hn::Vec<decltype(tag)>, group> sums;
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

void max_pool(const PoolLine& given, const float* x, Index rows, float* y, void* winners) {
  const PoolLine line = given;
  const Index row_size = line.columns.input * line.channels;
  for (Index cell = 0; cell < line.columns.output; ++cell) {
    const Range taps = line.columns.taps_inside(cell);
    const float* const corner = x + (line.columns.origin(cell) + taps.begin) * line.channels;
    for_lanes(line.channels, [&](auto tag, Index c) HWY_ATTR {
      const hn::Rebind<std::int32_t, decltype(tag)> integers;
      const hn::Rebind<std::uint8_t, decltype(tag)> bytes;
      const auto number = [&](Index r, Index s) HWY_ATTR {
        return hn::Set(integers, static_cast<std::int32_t>(line.first_tap + r * line.columns.taps + taps.begin + s));
      };
      auto best = hn::LoadU(tag, corner + c);
      auto winner = number(0, 0);
      for (Index r = 0; r < rows; ++r) {
        for (Index s = r == 0 ? 1 : 0; s < taps.size(); ++s) {
          const auto value = hn::LoadU(tag, corner + r * row_size + s * line.channels + c);
          const auto stays = hn::Or(hn::Le(value, best), hn::IsNaN(best));
          best = hn::IfThenElse(stays, best, value);
          if (winners != nullptr) winner = hn::IfThenElse(hn::RebindMask(integers, stays), winner, number(r, s));
        }
      }
      const Index at = cell * line.channels + c;
      hn::StoreU(best, tag, y + at);
      if (winners == nullptr) return;
      if (line.wide_winners) return hn::StoreU(winner, integers, static_cast<std::int32_t*>(winners) + at);
      hn::StoreU(hn::DemoteTo(bytes, winner), bytes, static_cast<std::uint8_t*>(winners) + at);
    });
  }
}

void max_pool_gradient(const PoolLine& given, const float* dy, const void* winners, float* dx, bool add) {
  const PoolLine line = given;
  for (Index cell = 0; cell < line.columns.output; ++cell) {
    const Range taps = line.columns.taps_inside(cell);
    for_lanes(line.channels, [&](auto tag, Index c) HWY_ATTR {
      const hn::Rebind<std::int32_t, decltype(tag)> integers;
      const hn::Rebind<std::uint8_t, decltype(tag)> bytes;
      const Index at = cell * line.channels + c;
      const auto gradient = hn::LoadU(tag, dy + at);
      const auto winner =
          line.wide_winners ? hn::LoadU(integers, static_cast<const std::int32_t*>(winners) + at)
                            : hn::PromoteTo(integers, hn::LoadU(bytes, static_cast<const std::uint8_t*>(winners) + at));
      for (Index s = taps.begin; s < taps.end; ++s) {
        const auto won = hn::Eq(winner, hn::Set(integers, static_cast<std::int32_t>(line.first_tap + s)));
        const auto share = hn::IfThenElseZero(hn::RebindMask(tag, won), gradient);
        float* const to = dx + (line.columns.origin(cell) + s) * line.channels + c;
        hn::StoreU(add ? hn::Add(hn::LoadU(tag, to), share) : share, tag, to);
      }
    });
  }
}
