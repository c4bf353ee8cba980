#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>

#include "lowering.hpp"
#include "oribi/backend/dispatch.hpp"

namespace oribi::cpu {
namespace {

/// One row of logits, measured from its largest so that nothing overflows.
template <class F>
class LogitRow {
 public:
  /// Also stores each exponential in `powers`, unless that is null.
  LogitRow(const F* logits, Index classes, F* powers = nullptr)
      : logits_(logits), highest_(*std::max_element(logits, logits + classes)) {
    for (Index i = 0; i < classes; ++i) {
      const F power = std::exp(logits[i] - highest_);
      if (powers != nullptr) powers[i] = power;
      total_ += power;
    }
  }

  /// The sum of the exponentials.
  double total() const { return total_; }
  double shifted(Index i) const { return static_cast<double>(logits_[i]) - highest_; }

 private:
  const F* logits_;
  F highest_;
  double total_ = 0;
};

/// Emits `compute.operator()<F>(launch, row, classes)` for each row of `logits`.
template <class Compute>
void emit_rows(ProgramBuilder& builder, const Node& node, const Operand& logits, Compute compute) {
  const Index classes = logits.last_dim();
  emit(builder, node, [=, threads = threads_of(builder)](const Launch& launch) {
    threads.split(logits.size() / classes, grain_for(8 * classes), [&](Range rows) {
      dispatch_float(logits.type, [&]<class F>() {
        for (Index row = rows.begin; row < rows.end; ++row) compute.template operator()<F>(launch, row, classes);
      });
    });
  });
}

}  // namespace

void lower_softmax(ProgramBuilder& builder, const Node& node) {
  const Operand x = node.inputs[0];
  const Operand y = node.outputs[0];
  const bool is_log = is_op(&node, Op::log_softmax);
  emit_rows(builder, node, x, [=]<class F>(const Launch& launch, Index row, Index classes) {
    F* const to = launch.data<F>(y) + row * classes;
    const LogitRow<F> logits(launch.data<F>(x) + row * classes, classes, to);
    const double log_total = is_log ? std::log(logits.total()) : 0;
    for (Index i = 0; i < classes; ++i)
      to[i] = static_cast<F>(is_log ? logits.shifted(i) - log_total : to[i] / logits.total());
  });
}

void lower_cross_entropy(ProgramBuilder& builder, const Node& node) {
  const Operand x = node.inputs[0];
  const Operand labels = node.inputs[1];
  const Operand loss = node.outputs[0];
  emit_rows(builder, node, x, [=]<class F>(const Launch& launch, Index row, Index classes) {
    const LogitRow<F> logits(launch.data<F>(x) + row * classes, classes);
    if (labels.type != Type::int32) {
      const F* const targets = launch.data<F>(labels) + row * classes;
      const double log_total = std::log(logits.total());
      double sum = 0;
      for (Index i = 0; i < classes; ++i) sum += targets[i] * (log_total - logits.shifted(i));
      launch.data<F>(loss)[row] = static_cast<F>(sum);
      return;
    }
    const Index label = launch.data<std::int32_t>(labels)[row];
    launch.data<F>(loss)[row] = label >= 0 && label < classes
                                    ? static_cast<F>(std::log(logits.total()) - logits.shifted(label))
                                    : std::numeric_limits<F>::quiet_NaN();
  });
}

void lower_cross_entropy_grad(ProgramBuilder& builder, const Node& node) {
  const Operand dloss = node.inputs[0];
  const Operand x = node.inputs[1];
  const Operand labels = node.inputs[2];
  const Operand dx = node.outputs[0];
  emit_rows(builder, node, x, [=]<class F>(const Launch& launch, Index row, Index classes) {
    F* const to = launch.data<F>(dx) + row * classes;
    const LogitRow<F> logits(launch.data<F>(x) + row * classes, classes, to);
    const F* const targets = labels.type != Type::int32 ? launch.data<F>(labels) + row * classes : nullptr;
    const Index label = targets == nullptr ? launch.data<std::int32_t>(labels)[row] : -1;
    const double mass = targets == nullptr ? 1 : std::accumulate(targets, targets + classes, 0.0);
    const double upstream = launch.data<F>(dloss)[row];
    for (Index i = 0; i < classes; ++i) {
      const double target = targets == nullptr ? static_cast<F>(i == label) : targets[i];
      to[i] = static_cast<F>(upstream * (to[i] / logits.total() * mass - target));
    }
  });
}

}  // namespace oribi::cpu
