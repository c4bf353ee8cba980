#include "oribi/backend/ops.hpp"

namespace oribi::backend {

std::string name_of(Op op, const Attributes& attributes) {
#define ORIBI_NAME(name, value, gradient) #name,
  constexpr std::array unaries{ORIBI_UNARY_TABLE(ORIBI_NAME)};
#undef ORIBI_NAME
  constexpr std::array binaries{"add",     "subtract", "multiply",  "divide", "power",     "maximum",
                                "minimum", "equal",    "not_equal", "less",   "less_equal"};
  constexpr std::array reductions{"sum", "mean", "max", "min", "argmax"};
  const auto kind = static_cast<std::size_t>(attributes.words[0]);
  if (op == Op::unary) return unaries.at(kind);
  if (op == Op::binary || op == Op::binary_scalar) return binaries.at(kind);
  return op == Op::reduce ? reductions.at(kind) : name_of(op);
}

}  // namespace oribi::backend
