// Joins stages into chains.
#include <algorithm>
#include <numeric>
#include <set>

#include "lowering/fusions.hpp"

namespace oribi::cuda {
namespace {

/// The least and the greatest value of an index.
struct Span {
  std::int64_t least, most;
};

Span span_along(const Path& path, const Span& index) {
  Span span{path.start, path.start};
  std::int64_t divisor = 1;
  for (const auto& [length, stride] : path.axes) {
    const Span whole{index.least / divisor, index.most / divisor};
    const bool wraps = whole.least / length != whole.most / length;
    const auto [least, most] =
        std::minmax({wraps ? 0 : whole.least % length * stride, (wraps ? length - 1 : whole.most % length) * stride});
    span = {span.least + least, span.most + most};
    divisor *= length;
  }
  return span;
}

/// Of each instruction, for these elements; absent where it is not known.
std::vector<std::optional<Span>> spans_of(const Expression& expression, const Span& elements) {
  std::vector<std::optional<Span>> spans;
  for (const Instruction& step : expression.code) {
    const auto operand = [&](int i) { return step.operands.at(i) < 0 ? std::nullopt : spans[step.operands.at(i)]; };
    const std::optional<Span> a = operand(0);
    const std::optional<Span> b = operand(1);
    const auto is = [&](Binary kind) { return step.code == Code::binary && static_cast<Binary>(step.detail) == kind; };
    std::optional<Span>& span = spans.emplace_back();
    if (step.type != Type::index) continue;
    if (step.code == Code::element) span = elements;
    if (const std::int64_t inner = expression.domain.inner; expression.domain.outer == 1) {
      if (step.code == Code::row) span = {0, inner - 1};
      if (step.code == Code::position) span = {elements.least / inner, elements.most / inner};
    }
    if (step.code == Code::constant) span = {step.detail, step.detail};
    if (!a || a->least < 0) continue;
    if (step.code == Code::remap) span = span_along(expression.paths[step.detail], *a);
    if (!b || b->least < 0) continue;
    if (is(Binary::add)) span = {a->least + b->least, a->most + b->most};
    if (is(Binary::multiply)) span = {a->least * b->least, a->most * b->most};
  }
  return spans;
}

/// Whether the elements of each picture touch only that picture's part of the array, if any.
bool keeps_to_picture(const Expression& expression, const BufferView& array, std::int64_t pictures) {
  if (std::ranges::count(expression.operands, array.buffer, &BufferView::buffer) == 0) return true;
  if (array.size() % pictures != 0) return false;
  const std::int64_t elements = expression.domain.size() / pictures;
  const std::int64_t size = array.size() / pictures;
  for (std::int64_t picture = 0; picture < pictures; ++picture) {
    const auto spans = spans_of(expression, {picture * elements, ((picture + 1) * elements) - 1});
    for (const Instruction& step : expression.code) {
      if ((step.code != Code::load && step.code != Code::store) ||
          expression.operands[step.detail].buffer != array.buffer) {
        continue;
      }
      const std::optional<Span>& span = spans[step.operands[0]];
      if (!same_values(expression.operands[step.detail], array) || !span || span->least < picture * size ||
          span->most >= (picture + 1) * size) {
        return false;
      }
    }
  }
  return true;
}

/// The buffers that some kernels touch.
class Touched {
 public:
  void add(const Kernel& kernel) {
    for (const BufferView& read : kernel.reads) read_.insert(read.buffer);
    for (const BufferView& written : kernel.writes) written_.insert(written.buffer);
  }
  bool is_written(const BufferView& array) const { return array.buffer >= 0 && written_.contains(array.buffer); }
  bool is_overwritten_by(const Kernel& kernel) const {
    return std::ranges::any_of(kernel.writes, [&](const BufferView& array) {
      return array.buffer >= 0 && (read_.contains(array.buffer) || written_.contains(array.buffer));
    });
  }
  bool must_precede(const Kernel& kernel) const {
    return is_overwritten_by(kernel) ||
           std::ranges::any_of(kernel.reads, [&](const BufferView& array) { return is_written(array); });
  }

 private:
  std::set<std::int32_t> read_, written_;
};

/// Kernels that do not need the open chain go before it, and the others after.
class Chainer {
 public:
  explicit Chainer(Lowering& lowering)
      : lowering_(&lowering),
        given_(std::exchange(lowering.builder.kernels(), {})),
        stages_(std::move(lowering.stages)) {
    for (const Kernel& kernel : given_) {
      for (const BufferView& read : kernel.reads) ++readings_[read.buffer];
    }
    for (const auto& [number, stage] : stages_) {
      for (const BufferView& array : stage.boxed()) {
        if (array.last_dim() > 4) boxed_[array.buffer] = array;
      }
    }
  }

  void run() {
    for (std::size_t number = 0; number < given_.size(); ++number) {
      Kernel& kernel = given_[number];
      const auto found = stages_.find(number);
      const std::int64_t pictures = found == stages_.end() ? 0 : pictures_of(found->second);
      if (pictures > 0) {
        if (!join(kernel, found->second, pictures)) {
          close();
          join(kernel, found->second, pictures);
        }
        members_.push_back(&kernel);
        in_chain_.add(kernel);
      } else if (in_chain_.must_precede(kernel) || in_later_.must_precede(kernel)) {
        later_.push_back(&kernel);
        in_later_.add(kernel);
      } else {
        lowering_->builder.kernels().push_back(std::move(kernel));
      }
    }
    close();
  }

 private:
  /// A map is a stage only if it fills a box. This gives 0 for the others, and chooses the width of those that do.
  std::int64_t pictures_of(Stage& stage) const {
    if (stage.conv) return stage.conv->x.dims[0];
    const Expression& map = stage.epilogue;
    const std::vector<BufferView> writes = map.writes();
    const auto filled =
        std::ranges::find_if(writes, [&](const BufferView& own) { return boxed_.contains(own.buffer); });
    if (filled == writes.end() || map.has(Code::reduce) || (map.domain.length > 1 && map.domain.outer > 1)) return 0;
    const BufferView& array = boxed_.at(filled->buffer);
    const std::int64_t pictures = array.dims[0];
    const std::int64_t channels = map.domain.length > 1 ? map.domain.inner : array.last_dim();
    stage.width = as_int(std::gcd(std::gcd(channels, array.last_dim()), chunk_channels));
    const auto is_own = [&](const BufferView& written) { return keeps_to_picture(map, written, pictures); };
    const bool fits = map.domain.size() % (pictures * channels) == 0 && std::ranges::all_of(writes, is_own);
    return fits && Needs(map, stage.width).fetched <= 16 ? pictures : 0;
  }

  /// The phase after that of the member which stores the array, if the stage reads only its own picture of that.
  std::optional<int> phase_to_read(const Stage& stage, const BufferView& array) const {
    const auto is_other = [&](const BufferView& other) { return other.buffer != array.buffer; };
    for (std::size_t i = 0; i < members_.size(); ++i) {
      const auto written = std::ranges::find_if_not(members_[i]->writes, is_other);
      if (written == members_[i]->writes.end()) continue;
      const Stage& writer = chain_.members[i].stage;
      if (same_values(*written, array) && is_other(writer.parts) && is_other(stage.bias) &&
          (!stage.conv || is_other(stage.conv->w)) && keeps_to_picture(writer.epilogue, array, chain_.pictures) &&
          keeps_to_picture(stage.epilogue, array, chain_.pictures)) {
        return chain_.members[i].phase + 1;
      }
    }
    return std::nullopt;
  }

  bool join(const Kernel& kernel, const Stage& stage, std::int64_t pictures) {
    if (members_.empty()) chain_ = {pictures};
    if (pictures != chain_.pictures || members_.size() == PrintedKernel::most_sources ||
        in_later_.must_precede(kernel) || in_chain_.is_overwritten_by(kernel)) {
      return false;
    }
    int phase = members_.empty() ? 0 : chain_.members.back().phase;
    for (const BufferView& read : kernel.reads) {
      const std::optional<int> earliest = in_chain_.is_written(read) ? phase_to_read(stage, read) : 0;
      if (!earliest) return false;
      phase = std::max(phase, *earliest);
    }
    // A phase in between, which only loads, frees the memory of the earlier ones first.
    for (const int own : {phase, phase + 1}) {
      if (Chain longer = chain_; longer.add(stage, own)) {
        chain_ = std::move(longer);
        return true;
      }
    }
    return false;
  }

  bool is_kept(std::size_t box) const {
    const BufferView& array = chain_.boxes[box].array;
    std::int64_t readings = 0;
    for (const Chain::Member& member : chain_.members) readings += std::ranges::count(member.boxes, box);
    return !chain_.boxes[box].producer || !lowering_->builder.is_internal(array) ||
           readings < readings_.at(array.buffer);
  }

  void close() {
    if (members_.empty()) return;
    std::vector<bool> kept(chain_.boxes.size());
    for (std::size_t box = 0; box < kept.size(); ++box) kept[box] = is_kept(box);
    Kernel kernel = kernel_of(*lowering_, chain_, kept);
    for (const Kernel* member : std::exchange(members_, {})) {
      kernel.name += (kernel.name.empty() ? "" : " | ") + member->name;
      kernel.flops += member->flops;
    }
    std::vector<Kernel>& kernels = lowering_->builder.kernels();
    kernels.push_back(std::move(kernel));
    for (Kernel* later : std::exchange(later_, {})) kernels.push_back(std::move(*later));
    in_chain_ = in_later_ = {};
  }

  Lowering* lowering_;
  std::vector<Kernel> given_;
  std::map<std::size_t, Stage> stages_;
  std::map<std::int32_t, std::int64_t> readings_;  ///< By buffer, like the next.
  std::map<std::int32_t, BufferView> boxed_;
  Chain chain_;
  std::vector<Kernel*> members_, later_;
  Touched in_chain_, in_later_;
};

}  // namespace

void form_chains(Lowering& lowering) { Chainer(lowering).run(); }

}  // namespace oribi::cuda
