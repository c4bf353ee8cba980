#pragma once

#include "oribi/backend/expression.hpp"
#include "oribi/backend/program.hpp"

namespace oribi::testing {

/// Memory that `evaluate` can work in: each two bytes also have a float behind them, which holds a bfloat16's value.
void* allocate_for_evaluation(std::int64_t bytes);
void release_for_evaluation(void* memory);

/// What the comments on `Code` say, row after row. Throws for an index outside its operand.
void evaluate(const backend::Expression& expression, const backend::Address* addresses, bool backwards);

}  // namespace oribi::testing
