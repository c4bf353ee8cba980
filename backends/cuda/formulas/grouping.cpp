// Works from the last node to the first, so that an op joins those that want its result. The other way round, the parts
// of a gradient that need only forward values would be computed early, and stored.
#include "formulas/grouping.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "oribi/backend/patterns.hpp"

namespace oribi::cuda {
namespace {

struct Group;

struct Item {
  Node node;
  double order;                ///< In the given graph.
  std::vector<Operand> own{};  ///< The node's inputs and then its outputs.
  bool joins = false;          ///< It goes into a formula.
  Group* group = nullptr;

  /// If it is cheap to compute again: the number of ops that takes, and the one whole array that they read, if any.
  int repeated_ops = 0;
  std::set<std::int32_t> origins{};

  const Operand& result() const { return node.outputs[0]; }
};

struct Group {
  std::vector<Item*> items;
  double place;  ///< Groups run in the order of their places.
};

/// Whether it reads `value` only as a whole, each element for the result in the same position.
bool takes_in_step(const Item& reader, const Operand& value) {
  const auto is_all_or_none = [&](const Operand& input) {
    return input.buffer != value.buffer ||
           (input.offset == value.offset && input.size() == value.size() && input.type == value.type);
  };
  return reader.joins && !is_op(&reader.node, Op::strided_read) && reader.result().size() == value.size() &&
         std::ranges::all_of(reader.node.inputs, is_all_or_none);
}

class Grouper {
 public:
  Grouper(const Graph& graph, std::vector<Buffer>& buffers)
      : buffers_(&buffers), readers_(buffers.size()), writers_(buffers.size()) {
    for (const Node& node : graph.nodes) add(node, static_cast<double>(items_.size()));
    for (Item& item : items_) item.joins = may_join(item);
    for (Item& item : items_) estimate_repeating(item);
    for (std::size_t i = items_.size(); i-- > 0;) {
      if (items_[i].joins) join_readers(items_[i]);
    }
  }

  std::vector<const Group*> groups_in_order() const {
    std::vector<const Group*> ordered;
    for (const Group& group : groups_) {
      if (!group.items.empty()) ordered.push_back(&group);
    }
    std::ranges::stable_sort(ordered, {}, &Group::place);
    return ordered;
  }

  std::optional<Formula> formula_for(const std::vector<Item*>& items) const {
    const auto is_outside = [&](const Item* reader) { return std::ranges::find(items, reader) == items.end(); };
    std::vector<Member> members;
    for (const Item* item : items) {
      const std::vector<Item*>& readers = readers_[item->result().buffer];
      members.push_back(
          {&item->node, is_external(item->result()) || readers.empty() || std::ranges::any_of(readers, is_outside)});
    }
    return formula_of(members);
  }

 private:
  Item& add(const Node& node, double order) {
    Item& item = items_.emplace_back(Item{node, order, {node.inputs.begin(), node.inputs.end()}});
    item.own.insert(item.own.end(), node.outputs.begin(), node.outputs.end());
    item.node.inputs.items = item.own.data();
    item.node.outputs.items = item.own.data() + node.inputs.count;
    item.group = &groups_.emplace_back(Group{{&item}, order});
    for (const Operand& input : node.inputs) readers_[input.buffer].push_back(&item);
    for (const Operand& output : node.outputs) writers_[output.buffer].push_back(&item);
    return item;
  }

  bool is_external(const Operand& operand) const { return (*buffers_)[operand.buffer].external; }

  const Item* source_of(const Item& item, const Operand& input) const {
    const std::vector<Item*>& writers = writers_[input.buffer];
    return writers.size() == 1 && writers[0]->order < item.order ? writers[0] : nullptr;
  }

  /// Whether the node costs nothing as a part of the kernel that makes its input.
  bool belongs_to_source(const Item& item) const {
    const Node& node = item.node;
    const auto comes_from = [&](const Operand& input, auto test) {
      const Item* source = source_of(item, input);
      return source != nullptr && test(*source);
    };
    const auto joins = [](const Item& source) { return source.joins; };
    const auto is_guess = [](const Item& source) {
      return is_op(&source.node, Op::reduce) && source.node.attributes.as<Reduce>() == Reduce::argmax;
    };
    const auto is_batch = [](const Item& source) {
      return is_op(&source.node, Op::take_batch) && source.result().type == Type::uint8;
    };
    const auto is_hits = [](const Item& source) { return is_op(&source.node, Op::binary) && !source.joins; };
    if (adds_arrays(node)) return !comes_from(node.inputs[0], joins) && !comes_from(node.inputs[1], joins);
    if (is_stage(node)) return !comes_from(node.inputs[0], joins);
    if (is_op(&node, Op::affine)) return comes_from(node.inputs[0], is_batch);
    if (is_op(&node, Op::cast)) return comes_from(node.inputs[0], is_hits);
    return is_op(&node, Op::binary) && comes_from(node.inputs[1], is_guess);
  }

  /// What is updated in place stays where it is.
  bool may_join(const Item& item) const {
    if (!fits_formula(item.node)) return false;
    const auto comes_later = [&](const Item* reader) { return reader->order > item.order; };
    const std::int32_t buffer = item.result().buffer;
    return writers_[buffer].size() == 1 && std::ranges::all_of(readers_[buffer], comes_later) &&
           !belongs_to_source(item);
  }

  /// Reading one array to compute a value again is no worse than reading the value, and saves writing it.
  void estimate_repeating(Item& item) const {
    constexpr int most_ops = 8;
    const auto is_served = [&](const Item* reader) { return takes_in_step(*reader, item.result()); };
    if (!item.joins || is_external(item.result()) || !std::ranges::all_of(readers_[item.result().buffer], is_served))
      return;
    int ops = 1;
    for (const Operand& input : item.node.inputs) {
      if (const Item* source = source_of(item, input); source != nullptr && source->repeated_ops > 0) {
        ops += source->repeated_ops;
        item.origins.insert(source->origins.begin(), source->origins.end());
      } else if (input.size() >= item.result().size()) {
        item.origins.insert(input.buffer);
      }
    }
    if (ops <= most_ops && item.origins.size() <= 1) item.repeated_ops = ops;
  }

  /// The places between which these items can run as one.
  struct Room {
    double after = -std::numeric_limits<double>::infinity();
    double before = std::numeric_limits<double>::infinity();

    bool has(double place) const { return after < place && place < before; }
  };

  std::optional<Room> room_for(const std::vector<Item*>& items) const {
    const auto is_inside = [&](const Item* other) { return std::ranges::find(items, other) != items.end(); };
    Room room;
    for (const Item* item : items) {
      const auto keep_order = [&](const Item* other) {
        if (is_inside(other)) return;
        if (other->order < item->order) room.after = std::max(room.after, other->group->place);
        if (other->order > item->order) room.before = std::min(room.before, other->group->place);
      };
      for (const Operand& input : item->node.inputs) std::ranges::for_each(writers_[input.buffer], keep_order);
      for (const Item* reader : readers_[item->result().buffer]) {
        if (is_inside(reader) && !takes_in_step(*reader, item->result())) return std::nullopt;
        keep_order(reader);
      }
    }
    return room;
  }

  bool merge(Group& early, Group& late) {
    if (&early == &late) return true;
    std::vector<Item*> items;
    std::ranges::merge(early.items, late.items, std::back_inserter(items), {}, &Item::order, &Item::order);
    const std::optional<Room> room = room_for(items);
    if (!room) return false;
    const std::vector places{late.place, early.place, (room->after + room->before) / 2};
    const auto place = std::ranges::find_if(places, [&](double candidate) { return room->has(candidate); });
    if (place == places.end() || !formula_for(items)) return false;
    for (Item* item : early.items) item->group = &late;
    early.items.clear();
    late = {std::move(items), *place};
    return true;
  }

  /// Gives a group a copy of the item, with a buffer of its own.
  void repeat_in(Group& group, const Item& item) {
    const std::int32_t shared = item.result().buffer;
    Operand result = item.result();
    result.buffer = static_cast<std::int32_t>(buffers_->size());
    buffers_->push_back({result.bytes()});
    readers_.emplace_back();
    writers_.emplace_back();
    for (Item* reader : group.items) {
      if (std::erase(readers_[shared], reader) > 0) readers_.back().push_back(reader);
      for (Operand& operand : reader->own) operand.buffer = operand.buffer == shared ? result.buffer : operand.buffer;
    }
    Node node = item.node;
    node.outputs.items = &result;
    Item& copy = add(node, item.order);
    copy.joins = true;
    merge(*copy.group, group);
  }

  void join_readers(const Item& item) {
    constexpr std::size_t most_readers = 32;  // Each attempt looks at all of them.
    const std::vector<Item*> readers = readers_[item.result().buffer];
    if (readers.size() > most_readers) return;
    for (const Item* reader : readers) {
      if (takes_in_step(*reader, item.result())) merge(*item.group, *reader->group);
    }
    if (item.repeated_ops == 0 || item.group->items.size() == 1) return;
    std::set<const Group*> served{item.group};
    for (const Item* reader : readers) {
      if (served.insert(reader->group).second) repeat_in(*reader->group, item);
    }
  }

  std::vector<Buffer>* buffers_;
  std::deque<Item> items_;
  std::deque<Group> groups_;
  std::vector<std::vector<Item*>> readers_, writers_;  ///< By buffer.
};

}  // namespace

GroupedGraph::GroupedGraph(const Graph& graph) : buffers_(graph.buffers.begin(), graph.buffers.end()) {
  const Grouper grouper(graph, buffers_);
  for (const Group* group : grouper.groups_in_order()) {
    const Item& last = *group->items.back();
    if (!last.joins) {
      nodes_.push_back(graph.nodes[static_cast<std::int64_t>(last.order)]);
      continue;
    }
    const Formula& formula = formulas_.emplace_back(grouper.formula_for(group->items).value());
    nodes_.push_back({Op::formula, last.node.scope, list_of(formula.inputs), list_of(formula.outputs),
                      Attributes::of(FormulaCall{&formula})});
  }
}

}  // namespace oribi::cuda
