// How the work of an expression is shared among threads.
#include <memory>
#include <numeric>

#include "fused/evaluator.hpp"
#include "sums.hpp"

namespace oribi::cpu {
namespace {

void emit_in_chunks(ProgramBuilder& builder, const std::shared_ptr<const Evaluator>& evaluator, Index chunks) {
  const Expression& expression = evaluator->expression();
  const BufferView partials = builder.scratch(Type::int64, chunks * evaluator->partial_words());
  std::vector<BufferView> writes = expression.writes();
  writes.push_back(partials);
  const auto run = [=, domain = expression.domain, threads = threads_of(builder)](const Launch& launch) {
    const Evaluator::Memory memory(*evaluator, {.launch = &launch});
    auto* const words = launch.data<std::int64_t>(partials);
    const Index strips = domain.outer * evaluator->strips();
    threads.run(strips * chunks, [&](Index task, Index /*slot*/) {
      const Index chunk = task / strips;
      evaluator->reduce_chunk(memory, task % strips, Range{0, domain.length}.part(chunk, chunks),
                              words + (chunk * evaluator->partial_words()));
    });
    for (Index strip = 0; strip < strips; ++strip) evaluator->finish_chunks(memory, strip, words, chunks);
  };
  builder.emit({expression.name, expression.reads(), writes, run});
}

}  // namespace

void lower_expression(ProgramBuilder& builder, const Expression& expression) {
  const auto evaluator = std::make_shared<const Evaluator>(expression);
  const Domain& domain = expression.domain;
  const bool is_map = domain.length == 1;
  const Index units = is_map ? domain.size() : domain.outer * evaluator->strips();
  if (const Index chunks = chunk_count(domain.length, domain.inner);
      units < 16 && chunks > 1 && evaluator->partial_words() > 0)
    return emit_in_chunks(builder, evaluator, chunks);

  const std::vector<BufferView> writes = expression.writes();
  const BufferView& output = writes.back();
  const Index samples = output.rank > 1 ? std::gcd(output.dims[0], is_map ? units : domain.outer) : 1;
  Stage stage = elementwise_stage(expression.name, samples, domain.size());
  stage.most_parts = std::min(stage.most_parts, units / samples);
  stage.cycles = 0;
  evaluator->describe(stage);
  stage.run = [evaluator, is_map, each = units / samples](const Slice& slice) {
    const Range own = slice.share(each);
    const Range range{(slice.samples.begin * each) + own.begin, (slice.samples.begin * each) + own.end};
    const Evaluator::Memory memory(*evaluator, slice);
    is_map ? evaluator->map(memory, range) : evaluator->reduce(memory, range);
  };
  if (samples > 1 || domain.size() > cached_elements) return emit(builder, std::move(stage));
  // As a stage, a counter or a vector of channels would cut the chain around it in two.
  builder.emit({expression.name, expression.reads(), writes,
                [run = stage.run](const Launch& launch) { run({.launch = &launch, .samples = {0, 1}}); }});
}

}  // namespace oribi::cpu
