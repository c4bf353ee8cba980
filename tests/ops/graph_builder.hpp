// Grows a random graph one step at a time, and runs each in float64 to see whether it is fit to keep.
#pragma once

#include <initializer_list>

#include "random_graph.hpp"

namespace oribi::testing {

class GraphBuilder {
 public:
  using Id = std::size_t;
  using Role = RandomGraph::Role;

  /// No float32 value in a kept step is this far from its float64 one.
  static constexpr double margin = 2e-4;

  explicit GraphBuilder(std::uint64_t seed);

  Random random;

  bool one_in(std::int64_t count) { return random.integer(0, count) == 0; }
  std::int64_t one_of(std::initializer_list<std::int64_t> choices);
  /// For a new axis: odd, or a multiple of 4, as the graph's others are.
  std::int64_t length();
  bool is_large() const { return largest_ > 50000; }
  bool fits(std::int64_t size) const { return size <= largest_; }

  const Tensor& value(Id id) const { return exact_.values[id]; }
  Shape shape(Id id) const { return value(id).shape(); }

  Id leaf(const Tensor& data, Role role);
  Id variable(const Shape& shape, double limit = 2);
  Id indices(const Shape& shape, std::int64_t count);
  /// One that has this shape, or a new one.
  Id state(const Shape& shape);
  /// An earlier value, usually a recent one.
  Id pick();
  /// An earlier value of this shape, or a new variable.
  Id partner(const Shape& shape);
  /// Likewise, of a shape that broadcasts to it.
  Id broadcast_partner(Shape shape);

  Id add(std::string text, std::vector<Id> operands, RandomGraph::Function function);
  /// Clears the values of `x` where `is_safe` is 0, so that neither they nor their gradients count.
  Id masked(Id x, const Tensor& is_safe);
  /// Scales it to about 1 and offers it to later steps, unless it is ill-conditioned or nearly constant.
  void keep(Id x);

  bool is_complete() const { return std::ssize(kept_) > wanted_; }
  RandomGraph finish();

 private:
  Shape first_shape();

  RandomGraph graph_;
  RandomGraph::Run exact_, perturbed_;
  bool is_aligned_;
  std::int64_t largest_ = 0;
  std::int64_t wanted_ = 0;
  std::vector<Id> kept_, states_;
};

}  // namespace oribi::testing
