// What each op computes, as instructions. Any backend can run an op from this, fused with its neighbours.
#pragma once

#include <functional>

#include "oribi/backend/expression.hpp"

namespace oribi::backend {

/// Of the node's own kernel. If its length is 1, the node can also be computed at any index inside another's.
Domain domain_of(const Node& node);

/// How many times the node evaluates each value of an input, on average.
double uses_of(const Node& node, std::int64_t input);

/// The node's place in a kernel: over the domain, or else at one index of its results.
struct Site {
  const Node* node;
  ExpressionBuilder* builder;
  std::function<Value(std::int64_t input, Value index)> read;
  Value row, position, element;

  const BufferView& input(std::int64_t number) const { return node->inputs[number]; }
  const BufferView& output() const { return node->outputs[0]; }
  /// Where a row has one element, that is the result.
  Value reduce(Reduce kind, Value value, Value condition = {}) const;
};

/// The value of each output. An op that updates state stores it itself, and gives the others.
std::vector<Value> define(const Site& site);
std::vector<Value> define_window(const Site& at);
Domain domain_of_window(const Node& node);

/// Whether the node is better computed for each element of its first input, which is smaller than its result.
bool can_scatter(const Node& node);
/// Stores that way what follows from the site's element.
void scatter(const Site& at);

/// All of a node's work.
Expression expression_of(Op op, const std::vector<BufferView>& inputs, const BufferView& output,
                         const Attributes& attributes = {});

Expression zeros_in(const BufferView& output);

/// The sum of `count` arrays that lie `stride` values apart, from the start of `values` on.
struct PartialSums {
  BufferView values;
  std::int64_t count = 1;
  std::int64_t stride = 0;
};

/// An epilogue that only stores the results.
Expression plain_epilogue(const BufferView& output);
/// A kernel that adds up a product's partial sums and its bias, if present, and then does its epilogue.
Expression after_partial_sums(const PartialSums& sums, const BufferView& bias, const Expression& epilogue);
/// A kernel that finishes a convolution and does its epilogue. For each pixel of the input, `terms` has its products
/// with the filter, by taps and then filters.
Expression sum_over_taps(const Node& convolution, const BufferView& terms, const Expression& epilogue);

}  // namespace oribi::backend
