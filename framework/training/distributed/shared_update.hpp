#pragma once

#include <cstdint>
#include <list>
#include <vector>

#include "distributed/buckets.hpp"
#include "totals.hpp"

namespace oribi::detail {

/// The end of a training step on one of several ranks. After it, all have the same weights, statistics and totals, so
/// that any step can be the last.
class SharedUpdate {
 public:
  SharedUpdate(const ProcessGroup& group, const Model& model);

  /// Ops, before the forward pass. Gives the totals for this rank's shard of the batch.
  const Totals& begin_step();
  /// Ops. `losses` are those of this rank's shard of a batch of `rows`.
  void finish_step(const Tensor& losses, std::int64_t rows, const Totals& totals);

 private:
  /// A weight that is not trained, such as a moving mean.
  struct Statistic {
    Tensor values;
    std::uint64_t version;
  };

  std::vector<Tensor> written_statistics() const;
  const Buckets& buckets_for(const std::vector<Term>& terms);

  const ProcessGroup* group_;
  Model model_;
  Totals own_totals_;
  Tensor no_totals_;
  std::vector<Statistic> statistics_;
  std::list<Buckets> buckets_;  ///< More than one only if layers are frozen or thawed on the way.
};

}  // namespace oribi::detail
