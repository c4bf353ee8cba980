// A recurrence or its gradient as one persistent kernel. A block takes a few samples through all steps, with as much of
// the recurrent kernel in its registers as fits.
#include <algorithm>
#include <bit>

#include "named_source.hpp"
#include "oribi/backend/definitions.hpp"
#include "oribi/backend/sequences.hpp"

namespace oribi::backend::printer {
namespace {

// Between products, a lane has a unit of a sample. With more of those than lanes, it takes several rounds.
constexpr std::string_view cell_steps = R"(
#define IS_LSTM (GATES == 4)
#define IS_GRU (GATES == 3)
#define RESETS_FIRST (IS_GRU && !HAS_BIAS)
#define EARLY_GATES (RESETS_FIRST ? 2 : GATES)
#define WIDTH (GATES * UNITS)
#define FOR_GATES(first, end) UNROLL for (int gate = first; gate < end; ++gate)
#define FOR_ROUNDS UNROLL for (int round = 0; round < ROUNDS; ++round)
#define ITEM (round * LANES + LANE)
#define OWN_UNIT (ITEM % OWN_UNITS)
#define SHARE (ITEM / OWN_UNITS)
#define RANK ((int)block % BLOCKS)
#define UNIT (RANK * OWN_UNITS + OWN_UNIT)
#define SAMPLE (block / BLOCKS * TOGETHER + SHARE)
#define FOR_ITEMS FOR_ROUNDS if (SHARE < TOGETHER && SAMPLE < SAMPLES && UNIT < UNITS)
#define STATE (SAMPLE * UNITS + UNIT)
#define ROW(step) (SAMPLE * STEPS + FIRST_PLACE + (step) * DIRECTION)
#if HAS_MASK
#define COUNTS(step) MASK[ROW(step)]
#else
#define COUNTS(step) 1.0f
#endif

INLINE float activated$(int kind, float x) {
  if (kind == TANH) return tanh(x);
  if (kind == SIGMOID) return reciprocal(1.0f + exp(-x));
  if (kind == RELU) return x < 0.0f ? 0.0f : x;
  if (kind == LINEAR) return x;
  const float y = MAD(x, kind == HARD_SIGMOID ? 1.0f / 6 : 0.2f, 0.5f);
  return y < 0.0f ? 0.0f : y > 1.0f ? 1.0f : y;
}

// The gradient of an activation's input, from its result and that one's gradient.
INLINE float through$(int kind, float y, float dy) {
  if (kind == TANH) return dy * (1.0f - y * y);
  if (kind == SIGMOID) return dy * (y * (1.0f - y));
  if (kind == RELU) return y > 0.0f ? dy : 0.0f;
  if (kind == LINEAR) return dy;
  return y > 0.0f && y < 1.0f ? dy * (kind == HARD_SIGMOID ? 1.0f / 6 : 0.2f) : 0.0f;
}
)";

// A lane has a unit and a slice of the depth, for all gates and samples.
constexpr std::string_view plain_product = R"(
#define LEFT(gate, sample) (lefts + ((LEFTS == 1 ? 0 : (gate)) * TOGETHER + (sample)) * SLICES * DEPTH)
#define PART(slice, gate, sample) (parts + (((slice) * GATES + (gate)) * TOGETHER + (sample)) * UNITS)
#define WEIGHT(k, gate) (SHARE * DEPTH + (k) < UNITS ? WEIGHTS[(SHARE * DEPTH + (k)) * WIDTH + (gate) * UNITS + UNIT] : 0.0f)

INLINE float total$(local const float* parts, int unit, int sample, int gate) {
  float sum = PART(0, gate, sample)[unit];
  UNROLL for (int slice = 1; slice < SLICES; ++slice) sum += PART(slice, gate, sample)[unit];
  return sum;
}

#define ADD_TERMS(first, end, k, weight)                                                         \
  FOR_GATES(first, end) {                                                                        \
    const float factor = weight;                                                                 \
    UNROLL for (int sample = 0; sample < TOGETHER; ++sample)                                     \
      sums[gate][sample] = MAD(LEFT(gate, sample)[SHARE * DEPTH + (k)], factor, sums[gate][sample]); \
  }

// From the left factors of these gates to their partial sums. All lanes call it.
#define MULTIPLY_GATES(first, end)                                                                \
  SYNC;                                                                                           \
  FOR_ROUNDS if (SHARE < SLICES) {                                                                \
    float sums[GATES][TOGETHER];                                                                  \
    FOR_GATES(first, end) UNROLL for (int sample = 0; sample < TOGETHER; ++sample) sums[gate][sample] = 0.0f; \
    UNROLL for (int k = 0; k < HELD; ++k) ADD_TERMS(first, end, k, held[round][k][gate])          \
    _Pragma("unroll 2") for (int k = HELD; k < DEPTH; k += 4) {                                   \
      UNROLL for (int j = 0; j < 4; ++j) ADD_TERMS(first, end, k + j, WEIGHT(k + j, gate))        \
    }                                                                                             \
    FOR_GATES(first, end) UNROLL for (int sample = 0; sample < TOGETHER; ++sample)                \
      PART(SHARE, gate, sample)[UNIT] = sums[gate][sample];                                       \
  }                                                                                               \
  SYNC

#define PUT_LEFT(gate, value) LEFT(gate, SHARE)[UNIT] = value
#define TOTAL(gate) total$(parts, UNIT, SHARE, gate)

INLINE void run$(ARGUMENTS, i64 block, local void* shared) {
  local float* const lefts = (local float*)shared;
  local float* const parts = lefts + LEFTS * TOGETHER * SLICES * DEPTH;
  for (int i = LANE; i < LEFTS * TOGETHER * SLICES * DEPTH; i += LANES) lefts[i] = 0.0f;
  AWAIT;
  float held[ROUNDS][HELD + 1][GATES];
  FOR_ROUNDS if (SHARE < SLICES) {
    UNROLL for (int k = 0; k < HELD; ++k) FOR_GATES(0, GATES) held[round][k][gate] = WEIGHT(k, gate);
  }
)";

constexpr std::string_view backend_product = R"(
#define PUT_LEFT(gate, value) product.put(gate, SHARE, OWN_UNIT, value)
#define MULTIPLY_GATES(first, end) product.multiply(first, end)
#define TOTAL(gate) product.total(gate, SHARE, OWN_UNIT)

INLINE void run$(ARGUMENTS, i64 block, local void* shared) {
  PRODUCT product(shared, RANK);
  AWAIT;
  product.hold(WEIGHTS);
)";

constexpr std::string_view first_states = R"(
  // Going back, h and c are the gradients of those.
  float h[ROUNDS], c[ROUNDS], kept[ROUNDS][GATES];
  FOR_ITEMS {
    h[round] = H_BEFORE[STATE];
#if IS_LSTM
    c[round] = C_BEFORE[STATE];
#endif
    FOR_GATES(0, GATES) kept[round][gate] = 1.0f;
#if HAS_DROPOUT
    FOR_GATES(0, GATES) kept[round][gate] = DROPOUT[gate * SAMPLES * UNITS + STATE];
#endif
  }
  SYNC;
)";

// What a step reads from memory is fetched during the one before.
constexpr std::string_view forward_steps = R"(
  float next[ROUNDS][GATES + 1], bias[ROUNDS][GATES];
#define FETCH(step)                                                                        \
  FOR_GATES(0, GATES) next[round][gate] = X[ROW(step) * WIDTH + gate * UNITS + UNIT];      \
  next[round][GATES] = COUNTS(step)
  FOR_ITEMS {
    FETCH(0);
    FOR_GATES(0, GATES) bias[round][gate] = 0.0f;
#if HAS_BIAS
    FOR_GATES(0, GATES) bias[round][gate] = BIAS[gate * UNITS + UNIT];
#endif
  }
  for (i64 step = 0; step < STEPS; ++step) {
    float now[ROUNDS][GATES + 1], gates[ROUNDS][5];
    FOR_ITEMS {
      FOR_GATES(0, GATES + 1) now[round][gate] = next[round][gate];
      FOR_GATES(0, (LEFTS == 1 ? 1 : EARLY_GATES)) PUT_LEFT(gate, h[round] * kept[round][gate]);
      if (step + 1 == STEPS) continue;
      FETCH(step + 1);
    }
    MULTIPLY_GATES(0, EARLY_GATES);
    FOR_ITEMS {
      FOR_GATES(0, (IS_GRU ? 2 : GATES)) {
        const float sum = now[round][gate] + (TOTAL(gate) + bias[round][gate]);
        gates[round][gate] = activated$(gate == (GATES == 1 ? 0 : 2) ? ACTIVATION : GATE_ACTIVATION, sum);
      }
    }
#if RESETS_FIRST
    FOR_ITEMS PUT_LEFT(2, h[round] * gates[round][1] * kept[round][2]);
    MULTIPLY_GATES(2, 3);
#endif
    FOR_ITEMS {
      const bool counts = now[round][GATES] != 0.0f;
#if IS_LSTM
      if (counts) c[round] = gates[round][1] * c[round] + gates[round][0] * gates[round][2];
      gates[round][4] = c[round];
      const float output = gates[round][3] * activated$(ACTIVATION, c[round]);
#elif IS_GRU
      gates[round][3] = TOTAL(2) + bias[round][2];
      gates[round][2] = activated$(ACTIVATION, now[round][2] + gates[round][3] * (HAS_BIAS ? gates[round][1] : 1.0f));
      const float output = gates[round][0] * h[round] + (1.0f - gates[round][0]) * gates[round][2];
#else
      const float output = gates[round][0];
#endif
      if (counts) h[round] = output;
      Y[ROW(step) * UNITS + UNIT] = h[round];
#if HAS_SAVED
      FOR_GATES(0, SAVED_PARTS)
        SAVED[(ROW(step) * SAVED_PARTS + gate) * UNITS + UNIT] = counts || gate == 4 ? gates[round][gate] : 0.0f;
#endif
    }
  }
)";

// The weights are those of the transposed product, so each gate has a left factor of its own.
constexpr std::string_view backward_steps = R"(
#define EARLIER SAVED_PARTS
#define GIVEN (SAVED_PARTS + 1)
#define COUNTED (SAVED_PARTS + 2)
#if IS_LSTM
#define STATE_BEFORE(step) *(step == 0 ? FIRST_C + STATE : SAVED + (ROW(step - 1) * SAVED_PARTS + 4) * UNITS + UNIT)
#elif IS_GRU
#define STATE_BEFORE(step) *(step == 0 ? FIRST_H + STATE : Y + ROW(step - 1) * UNITS + UNIT)
#else
#define STATE_BEFORE(step) 0.0f
#endif
#if HAS_DY
#define GIVEN_AT(step) DY[ROW(step) * UNITS + UNIT]
#else
#define GIVEN_AT(step) 0.0f
#endif
#define FETCH(step)                                                                                   \
  FOR_GATES(0, SAVED_PARTS) next[round][gate] = SAVED[(ROW(step) * SAVED_PARTS + gate) * UNITS + UNIT]; \
  next[round][EARLIER] = STATE_BEFORE(step);                                                          \
  next[round][GIVEN] = GIVEN_AT(step);                                                                \
  next[round][COUNTED] = COUNTS(step)
  float next[ROUNDS][COUNTED + 1];
  FOR_ITEMS {
    FETCH(STEPS - 1);
  }
  for (i64 step = STEPS - 1; step >= 0; --step) {
    float now[ROUNDS][COUNTED + 1], dx[ROUNDS][4];
    FOR_ITEMS {
      FOR_GATES(0, COUNTED + 1) now[round][gate] = next[round][gate];
      if (step == 0) continue;
      FETCH(step - 1);
    }
#define GATE(number) now[round][number]
#define GATED(number, dy) through$(GATE_ACTIVATION, GATE(number), dy)
    FOR_ITEMS {
      const float dh = h[round] + now[round][GIVEN];
      FOR_GATES(0, 4) dx[round][gate] = 0.0f;
      h[round] = dh;
      if (now[round][COUNTED] != 0.0f) {
        h[round] = 0.0f;
#if IS_LSTM
        const float shown = activated$(ACTIVATION, GATE(4));
        const float dc = c[round] + through$(ACTIVATION, shown, dh * GATE(3));
        dx[round][0] = GATED(0, dc * GATE(2));
        dx[round][1] = GATED(1, dc * now[round][EARLIER]);
        dx[round][2] = through$(ACTIVATION, GATE(2), dc * GATE(0));
        dx[round][3] = GATED(3, dh * shown);
        c[round] = dc * GATE(1);
#elif IS_GRU
        dx[round][0] = GATED(0, dh * (now[round][EARLIER] - GATE(2)));
        dx[round][2] = through$(ACTIVATION, GATE(2), dh * (1.0f - GATE(0)));
        h[round] = dh * GATE(0);
#if HAS_BIAS
        dx[round][1] = GATED(1, dx[round][2] * GATE(3));
        dx[round][3] = dx[round][2] * GATE(1);
#endif
#else
        dx[round][0] = through$(ACTIVATION, GATE(0), dh);
#endif
      }
    }
#if RESETS_FIRST
    FOR_ITEMS PUT_LEFT(2, dx[round][2]);
    MULTIPLY_GATES(2, 3);
    FOR_ITEMS if (now[round][COUNTED] != 0.0f) {
      const float reset = TOTAL(2) * kept[round][2];
      dx[round][1] = GATED(1, reset * now[round][EARLIER]);
      h[round] += reset * GATE(1);
    }
#endif
    FOR_ITEMS {
      FOR_GATES(0, EARLY_GATES) PUT_LEFT(gate, dx[round][HAS_BIAS && gate == 2 ? 3 : gate]);
      FOR_GATES(0, GATES) DX[ROW(step) * WIDTH + gate * UNITS + UNIT] = dx[round][gate];
#if HAS_BIAS
      DTHIRD[ROW(step) * UNITS + UNIT] = dx[round][3];
#endif
    }
    MULTIPLY_GATES(0, EARLY_GATES);
    FOR_ITEMS FOR_GATES(0, EARLY_GATES) h[round] += TOTAL(gate) * kept[round][gate];
  }
)";

constexpr std::string_view last_states = R"(
  FOR_ITEMS {
    H_AFTER[STATE] = h[round];
#if IS_LSTM
    C_AFTER[STATE] = c[round];
#endif
  }
}
)";

/// With its first and last axis swapped, as (units, gates, units).
BufferView transposed_gates(const RecurrenceOperands& op, const SequenceTarget& target) {
  BufferView kernel = op.kernel;
  kernel.rank = 3;
  kernel.dims = {op.units, op.form.gates(), op.units};
  BufferView copy = target.scratch(Type::float32, kernel.size());
  copy.rank = kernel.rank;
  copy.dims = kernel.dims;
  target.lower(expression_of(Op::transpose, {kernel}, copy, Attributes::of(Permutation{{2, 1, 0}})));
  return copy;
}

RecurrentProduct plain_product_for(const RecurrenceOperands& op, const SequenceTarget& target, NamedSource& source) {
  const std::int64_t gates = op.form.gates();
  const std::int64_t rounds = ceil_div(op.units, target.dialect.lanes);
  const std::int64_t shares = std::max<std::int64_t>(target.dialect.lanes / op.units, 1);
  // Depths come in fours, which one load fetches.
  const std::int64_t depth = ceil_div(op.units, 4 * std::min<std::int64_t>(shares, 4)) * 4;
  const std::int64_t slices = ceil_div(op.units, depth);
  const std::int64_t wanted = std::min({ceil_div(op.samples, target.dialect.processors), shares, std::int64_t{4}});
  const auto together = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(wanted)));
  source.constant("SLICES", slices).constant("DEPTH", depth);
  source.constant("HELD", std::min(depth, target.held_values / (rounds * gates) / 4 * 4));
  return {"", 1, op.units, together, 4 * together * slices * (op.lefts() * depth + gates * op.units)};
}

}  // namespace

void lower_recurrence(const Node& node, const SequenceTarget& target) {
  const RecurrenceOperands op(node);
  const bool is_forward = node.op == Op::recurrence;
  NamedSource source;
  const RecurrentProduct product = target.product ? *target.product : plain_product_for(op, target, source);
  const auto activation = [&](const char* name, CellActivation kind) {
    source.constant(name, static_cast<std::int64_t>(kind));
  };
  activation("LINEAR", CellActivation::linear);
  activation("TANH", CellActivation::tanh);
  activation("SIGMOID", CellActivation::sigmoid);
  activation("RELU", CellActivation::relu);
  activation("HARD_SIGMOID", CellActivation::hard_sigmoid);
  activation("ACTIVATION", op.form.activation);
  activation("GATE_ACTIVATION", op.form.gate_activation);
  source.constant("UNITS", op.units).constant("GATES", op.form.gates()).constant("SAVED_PARTS", op.form.saved());
  source.define("PRODUCT", product.type).constant("BLOCKS", product.blocks).constant("OWN_UNITS", product.own_units);
  source.constant("ROUNDS", ceil_div(product.own_units * product.samples, target.dialect.lanes));
  source.constant("TOGETHER", product.samples).constant("LEFTS", op.lefts());
  source.number("SAMPLES", op.samples).number("STEPS", op.steps);
  source.number("FIRST_PLACE", op.form.backwards != 0 ? op.steps - 1 : 0);
  source.number("DIRECTION", op.form.backwards != 0 ? -1 : 1);
  source.reads("BIAS", op.bias).reads("MASK", op.mask).reads("DROPOUT", op.dropout);
  if (is_forward) {
    source.reads("WEIGHTS", op.kernel).reads("X", op.x).reads("H_BEFORE", op.first_h).reads("C_BEFORE", op.first_c);
    source.writes("Y", op.y).writes("SAVED", op.saved).writes("H_AFTER", op.last_h).writes("C_AFTER", op.last_c);
  } else {
    source.reads("WEIGHTS", transposed_gates(op, target)).reads("SAVED", op.saved).reads("DY", op.dy);
    source.reads("Y", op.y).reads("FIRST_H", op.first_h).reads("FIRST_C", op.first_c);
    source.reads("H_BEFORE", op.dlast_h).reads("C_BEFORE", op.dlast_c).writes("DX", op.dx).writes("DTHIRD", op.dthird);
    source.writes("H_AFTER", op.dfirst_h).writes("C_AFTER", op.dfirst_c);
  }
  std::string text(cell_steps);
  text.append(target.product ? backend_product : plain_product).append(first_states);
  text.append(is_forward ? forward_steps : backward_steps).append(last_states);
  const std::int64_t blocks = ceil_div(op.samples, product.samples) * product.blocks;
  target.emit(name_of(node.op), source.finish(text, blocks, product.shared_bytes / 4), op.flops());
}

}  // namespace oribi::backend::printer
