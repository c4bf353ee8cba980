#include <algorithm>
#include <array>
#include <cstdint>

#include "lowering.hpp"
#include "oribi/backend/dispatch.hpp"
#include "oribi/backend/elementwise_math.hpp"
#include "sums.hpp"

namespace oribi::cpu {
namespace {

constexpr Index strip_width = 256;

/// Up to `strip_width` neighbouring columns of one chunk of the reduced axis.
struct Strip {
  Index input;   ///< Where its first row starts.
  Index output;  ///< Where its results go in a (chunks, outer, inner) array.
  Index rows, stride, width;
};

/// An (outer, length, inner) array, cut into strips.
struct Reduction {
  Index outer, length, inner;
  Index chunks = 1;

  Index strips_across() const { return ceil_div(inner, strip_width); }

  template <class Visit>
  void for_each_strip(const Threads& threads, const Visit& visit) const {
    const Index across = strips_across();
    const Index grain = grain_for(length / chunks * std::min(inner, strip_width));
    threads.split(chunks * outer * across, grain, [&](Range range) {
      for (Index i = range.begin; i < range.end; ++i) {
        const Index slab = i / across;
        const Range columns = Range{0, inner}.piece(i % across, strip_width);
        const Range rows = Range{0, length}.part(slab / outer, chunks);
        visit(Strip{(slab % outer * length + rows.begin) * inner + columns.begin, slab * inner + columns.begin,
                    rows.size(), inner, columns.size()});
      }
    });
  }
};

template <class T>
using StripSums = std::array<Wide<T>, strip_width>;

template <class T>
void sum_strip(const T* x, const Strip& strip, Wide<T>* sums) {
  if (strip.stride == 1) {
    *sums = sum_values(x + strip.input, strip.rows);
    return;
  }
  std::fill_n(sums, strip.width, 0);
  add_rows(x + strip.input, strip.rows, strip.stride, strip.width, sums);
}

template <class T>
void store_sums(const Wide<T>* sums, Index count, Index divisor, T* y) {
  for (Index j = 0; j < count; ++j)
    y[j] = static_cast<T>(divisor == 1 ? sums[j] : sums[j] / static_cast<Wide<T>>(divisor));
}

void lower_sum(ProgramBuilder& builder, const Node& node, Reduction reduction, Index divisor) {
  const Operand x = node.inputs[0];
  const Operand y = node.outputs[0];
  if (reduction.outer * reduction.strips_across() < 16)
    reduction.chunks = chunk_count(reduction.length, reduction.inner);
  const Operand partials = reduction.chunks > 1 ? builder.scratch(Type::int64, reduction.chunks * y.size()) : Operand{};
  const auto run = [=, threads = threads_of(builder)](const Launch& launch) {
    reduction.for_each_strip(threads, [&](const Strip& strip) {
      dispatch(x.type, [&]<class T>() {
        StripSums<T> sums;
        sum_strip(launch.data<T>(x), strip, sums.data());
        if (reduction.chunks > 1) {
          std::copy_n(sums.begin(), strip.width, launch.data<Wide<T>>(partials) + strip.output);
        } else {
          store_sums(sums.data(), strip.width, divisor, launch.data<T>(y) + strip.output);
        }
      });
    });
    if (reduction.chunks == 1) return;
    dispatch(x.type, [&]<class T>() {
      auto* const sums = launch.data<Wide<T>>(partials);
      add_rows(sums + y.size(), reduction.chunks - 1, y.size(), y.size(), sums);
      store_sums(sums, y.size(), divisor, launch.data<T>(y));
    });
  };
  emit(builder, node, run, {partials});
}

/// The row of each column's extreme.
template <class T>
void search_strip(const T* x, const Strip& strip, bool lowest, Index* winners) {
  std::fill_n(winners, strip.width, 0);
  for (Index i = 1; i < strip.rows; ++i) {
    for (Index j = 0; j < strip.width; ++j) {
      const T value = x[i * strip.stride + j];
      const T best = x[winners[j] * strip.stride + j];
      if (lowest ? value < best || is_nan(value) : beats(value, best)) winners[j] = i;
    }
  }
}

void lower_search(ProgramBuilder& builder, const Node& node, const Reduction& reduction, Reduce kind) {
  emit(builder, node,
       [=, x = node.inputs[0], y = node.outputs[0], threads = threads_of(builder)](const Launch& launch) {
         reduction.for_each_strip(threads, [&](const Strip& strip) {
           dispatch(x.type, [&]<class T>() {
             const T* const from = launch.data<T>(x) + strip.input;
             std::array<Index, strip_width> winners;
             search_strip(from, strip, kind == Reduce::min, winners.data());
             for (Index j = 0; j < strip.width; ++j) {
               if (kind == Reduce::argmax) {
                 launch.data<std::int32_t>(y)[strip.output + j] = static_cast<std::int32_t>(winners[j]);
               } else {
                 launch.data<T>(y)[strip.output + j] = from[winners[j] * strip.stride + j];
               }
             }
           });
         });
       });
}

}  // namespace

void lower_reduce(ProgramBuilder& builder, const Node& node) {
  const auto& dims = node.inputs[0].dims;
  const Reduction reduction{dims[0], dims[1], dims[2]};
  const auto kind = node.attributes.as<Reduce>();
  if (kind == Reduce::sum || kind == Reduce::mean) {
    lower_sum(builder, node, reduction, kind == Reduce::mean ? reduction.length : 1);
  } else {
    lower_search(builder, node, reduction, kind);
  }
}

}  // namespace oribi::cpu
