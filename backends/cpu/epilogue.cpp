#include "epilogue.hpp"

#include <algorithm>

#include "oribi/backend/dispatch.hpp"
#include "oribi/backend/elementwise_math.hpp"
#include "oribi/backend/random_bits.hpp"
#include "processor.hpp"

namespace oribi::cpu {

template <class F>
FusedOutput<F>::FusedOutput(const Epilogue& epilogue, const Launch& launch)
    : epilogue_(epilogue),
      data_(launch.data<F>(epilogue.output)),
      bias_(launch.data<F>(epilogue.bias)),
      dropout_key_(launch.data<std::int64_t>(epilogue.dropout_key)),
      gate_(launch.data<F>(epilogue.gate)) {}

template <class F>
void FusedOutput<F>::finish(Range range) const {
  if (epilogue_.empty()) return;
  // Each stage is a loop of its own, over a block that stays in the first-level cache.
  constexpr Index block = 2048;
  for (Index i = 0; i < ceil_div(range.size(), block); ++i) finish_block(range.piece(i, block));
}

template <class F>
void FusedOutput<F>::add_bias(Range range) const {
  vectorized([range, y = data_, bias = bias_, channels = epilogue_.bias.size()] {
    Index channel = range.begin % channels;
    for (Index at = range.begin; at < range.end; channel = 0) {
      const Index count = std::min(channels - channel, range.end - at);
      for (Index i = 0; i < count; ++i) y[at + i] += bias[channel + i];
      at += count;
    }
  });
}

template <class F>
void FusedOutput<F>::finish_block(Range block) const {
  F* const y = data_ + block.begin;
  const auto count = static_cast<int>(block.size());
  if (bias_ != nullptr) add_bias(block);
  if (epilogue_.relu) {
    vectorized([=] {
      for (int i = 0; i < count; ++i) y[i] = relu(y[i]);
    });
  }
  if (dropout_key_ != nullptr) {
    const auto key = static_cast<std::uint64_t>(*dropout_key_);
    const std::uint32_t threshold = drop_threshold(epilogue_.dropout_rate);
    const auto scale = static_cast<F>(1 / (1 - epilogue_.dropout_rate));
    vectorized([=] {
      for (int i = 0; i < count; ++i) y[i] = keeps(key, block.begin + i, threshold) ? y[i] * scale : 0;
    });
  }
  if (gate_ != nullptr) {
    vectorized([y, count, gate = gate_ + block.begin, scale = static_cast<F>(epilogue_.gate_scale)] {
      for (int i = 0; i < count; ++i) {
        const F scaled = y[i] * scale;
        y[i] = gate[i] > 0 ? scaled : 0;
      }
    });
  }
}

template class FusedOutput<float>;
template class FusedOutput<double>;

bool lower_stages(ProgramBuilder& builder, const Node& node) {
  const std::optional<Fusion> fusion = fuse_stages(builder, node);
  if (!fusion) return false;
  const Epilogue& epilogue = fusion->epilogue;
  const Operand x = node.inputs[0];
  const auto run = [epilogue, x, threads = threads_of(builder)](const Launch& launch) {
    dispatch_float(x.type, [&]<class F>() {
      const FusedOutput<F> y(epilogue, launch);
      threads.split(x.size(), task_elements, [&](Range range) {
        std::copy_n(launch.data<F>(x) + range.begin, range.size(), y.data() + range.begin);
        y.finish(range);
      });
    });
  };
  builder.emit(*fusion->place, {epilogue.suffix().substr(1), epilogue.reads_with({x}), {epilogue.output}, run});
  return true;
}

}  // namespace oribi::cpu
