#include "epilogue.hpp"

#include <algorithm>
#include <utility>

#include "oribi/backend/dispatch.hpp"
#include "oribi/backend/elementwise_math.hpp"
#include "oribi/backend/random_bits.hpp"
#include "processor.hpp"

namespace oribi::cpu {

template <class F>
FusedOutput<F>::FusedOutput(const Epilogue& epilogue, const Slice& slice)
    : epilogue_(epilogue),
      origin_(slice.samples.begin == 0 ? 0 : epilogue.output.size() / slice.batch * slice.samples.begin),
      data_(slice.data<F>(epilogue.output)),
      bias_(slice.launch->data<F>(epilogue.bias)),
      dropout_key_(slice.launch->data<std::int64_t>(epilogue.dropout_key)),
      gate_(slice.data<F>(epilogue.gate)) {}

template <class F>
void FusedOutput<F>::finish(Range range) const {
  if (epilogue_.empty()) return;
  for (Index i = 0; i < ceil_div(range.size(), cached_elements); ++i) {
    const Range block = range.piece(i, cached_elements);
    if (bias_ != nullptr) add_bias(block);
    if (epilogue_.relu) {
      vectorized([y = data_ + block.begin, count = block.size()] {
        for (Index j = 0; j < count; ++j) y[j] = relu(y[j]);
      });
    }
    finish_late(block);
  }
}

template <class F>
void FusedOutput<F>::add_bias(Range range) const {
  vectorized([range, y = data_, bias = bias_, channels = epilogue_.bias.size(), origin = origin_] {
    Index channel = (origin + range.begin) % channels;
    for (Index at = range.begin; at < range.end; channel = 0) {
      const Index count = std::min(channels - channel, range.end - at);
      for (Index i = 0; i < count; ++i) y[at + i] += bias[channel + i];
      at += count;
    }
  });
}

template <class F>
void FusedOutput<F>::finish_late(Range range) const {
  F* const y = data_ + range.begin;
  const Index count = range.size();
  if (dropout_key_ != nullptr) {
    const auto key = static_cast<std::uint64_t>(*dropout_key_);
    const std::uint32_t threshold = drop_threshold(epilogue_.dropout_rate);
    const auto scale = static_cast<F>(1 / (1 - epilogue_.dropout_rate));
    vectorized([=, first = static_cast<std::uint32_t>(origin_ + range.begin)] {
      std::uint32_t index = first;  // The hash takes no more bits, and with 64 the loop would not vectorize.
      for (Index i = 0; i < count; ++i, ++index) y[i] = keeps(key, index, threshold) ? y[i] * scale : 0;
    });
  }
  if (gate_ != nullptr) {
    vectorized([y, count, gate = gate_ + range.begin, scale = static_cast<F>(epilogue_.gate_scale)] {
      for (Index i = 0; i < count; ++i) {
        const F scaled = y[i] * scale;
        y[i] = gate[i] > 0 ? scaled : 0;
      }
    });
  }
}

template class FusedOutput<float>;
template class FusedOutput<double>;

void emit(ProgramBuilder& builder, const Fusion& fusion, Stage stage) {
  const Epilogue& epilogue = fusion.epilogue;
  stage.name += stage.name.empty() ? epilogue.suffix().substr(1) : epilogue.suffix();
  stage.reads.insert(stage.reads.end(), {epilogue.bias, epilogue.dropout_key});
  stage.sample_reads.push_back(epilogue.gate);
  stage.sample_writes.push_back(epilogue.output);
  emit(builder, *fusion.place, std::move(stage));
}

bool lower_stages(ProgramBuilder& builder, const Node& node) {
  const std::optional<Fusion> fusion = fuse_stages(builder, node);
  if (!fusion) return false;
  const Operand x = node.inputs[0];
  Stage stage = elementwise_stage("", x);
  stage.sample_reads = {x};
  stage.run = [epilogue = fusion->epilogue, x](const Slice& slice) {
    dispatch_float(x.type, [&]<class F>() {
      const FusedOutput<F> y(epilogue, slice);
      const Range values = slice.share(x.size() / slice.batch);
      for (Index i = 0; i < ceil_div(values.size(), cached_elements); ++i) {
        const Range block = values.piece(i, cached_elements);
        std::copy_n(slice.data<F>(x) + block.begin, block.size(), y.data() + block.begin);
        y.finish(block);
      }
    });
  };
  emit(builder, *fusion, std::move(stage));
  return true;
}

}  // namespace oribi::cpu
