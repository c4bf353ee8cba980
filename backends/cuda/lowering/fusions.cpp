#include "lowering/fusions.hpp"

#include <set>

namespace oribi::cuda {

Needs::Needs(const Expression& expression, std::int64_t width) : totals(totals_in(expression) * width) {
  const std::vector<int> loop = expression.passes(false).at(0).loop;
  std::set<int> outside;
  for (const int number : loop) {
    const Instruction& step = expression.code[number];
    const bool is_access = step.code == Code::load || step.code == Code::store;
    instructions += is_access ? width + 2 : (step.code == Code::unary ? 2 : 1) * width;
    for (const int operand : step.operands) {
      if (operand >= 0 && expression.code[operand].code > Code::constant && std::ranges::count(loop, operand) == 0)
        outside.insert(operand);
    }
    if (step.code != Code::load) continue;
    const BufferView& read = expression.operands[step.detail];
    (is_fetched(expression, read) ? fetched : of_channels) += ceil_div(width * size_of(read.type), 4);
  }
  of_channels += width * std::ssize(outside);
}

bool is_plain(const Expression& prologue) {
  const BufferView& first = prologue.operands.front();
  return prologue.code.size() == 3 && prologue.has(Code::load) && prologue.has(Code::element) &&
         first.type == Type::bfloat16 && first.offset % chunk_bytes == 0 && first.size() >= prologue.domain.size();
}

Expression plain_prologue(const BufferView& operand) {
  ExpressionBuilder builder(by_channel(operand));
  builder.store({}, builder.element(), builder.load(operand, builder.element()));
  return builder.finish("");
}

// The instruction names each register of its results, so no template can write it.
std::string wgmma_source(std::int64_t columns, bool left_sums_rows, bool right_sums_rows) {
  const std::int64_t count = columns / 2;
  const auto operand = [](std::int64_t number) { return "%" + std::to_string(number); };
  std::string names;
  std::string sums;
  for (std::int64_t i = 0; i < count; ++i) {
    names += (i == 0 ? "" : ", ") + operand(i);
    sums += std::string(i == 0 ? "" : ", ") + R"("+f"(sums[)" + std::to_string(i) + "])";
  }
  const std::string instruction = "wgmma.mma_async.sync.aligned.m64n" + std::to_string(columns) +
                                  "k16.f32.bf16.bf16 {" + names + "}, " + operand(count) + ", " + operand(count + 1) +
                                  ", 1, 1, 1, " + (left_sums_rows ? "1, " : "0, ") + (right_sums_rows ? "1;" : "0;");
  return R"(struct Wgmma {
  static void multiply(float* sums, std::uint64_t a, std::uint64_t b) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    asm volatile(")" +
         instruction + R"(" : )" + sums + R"( : "l"(a), "l"(b));
#endif
  }
};
)";
}

std::int64_t resident_blocks(std::int64_t threads, std::int64_t registers) {
  constexpr std::int64_t for_places = 40;
  return 65536 / (threads * std::min<std::int64_t>(rounded_up(registers + for_places, 8), 256));
}

std::int64_t shared_bytes_to_use(bool loads_registers) {
  return std::int64_t{hardware().shared_bytes} * (loads_registers ? 85 : 100) / 100;
}

std::int64_t most_parts(const Convolution& conv) {
  constexpr std::int64_t few_values = 1 << 19;  // Which cost less than idle multiprocessors do.
  return std::max<std::int64_t>(std::max((conv.x.size() + conv.y.size()) / 6, few_values) / conv.w.size(), 1);
}

}  // namespace oribi::cuda
