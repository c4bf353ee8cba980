// Interprets a formula. A thread takes a pack or two of four elements through its steps. Slots lie in shared memory,
// since registers cannot be chosen at run time; each thread has its own, so none waits for another.
#include <cstring>

#include "kernels/async_copy.cuh"
#include "kernels/formula.hpp"
#include "kernels/values.cuh"

namespace oribi::cuda {
namespace {

constexpr int formula_threads = 128;
constexpr int pack_distance = 4 * formula_threads;           ///< In elements, between the packs of one thread.
constexpr int pack_bytes = formula_threads * sizeof(Words);  ///< Likewise in a slot.

/// How the four values of a pack are read.
enum class Fetch : std::uint8_t { words, bfloat16s, bytes, one_word, singly };

struct FormulaInput {
  const char* start;
  Fetch fetch;
  std::uint8_t value_bytes, last_axis;
  int strides[Formula::most_axes];  ///< The last axis has the last.
  Divisor lengths[Formula::most_axes - 1];

  template <int N>
  __device__ void locate(int (&flats)[N], const char* (&addresses)[N]) const {
    int positions[N]{};
#pragma unroll 1
    for (int axis = 0; axis < last_axis; ++axis) {
#pragma unroll
      for (int i = 0; i < N; ++i) positions[i] += lengths[axis].split(flats[i]) * strides[axis];
    }
#pragma unroll
    for (int i = 0; i < N; ++i)
      addresses[i] = start + std::int64_t{positions[i] + flats[i] * strides[Formula::most_axes - 1]} * value_bytes;
  }

  /// Starts to fill a slot. Beyond the last element it reads earlier ones.
  template <int Packs>
  __device__ void start_fetch(unsigned slot, int flat, int last) const {
    if (fetch == Fetch::singly) {
#pragma unroll 1
      for (int pack = 0; pack < Packs; ++pack)
        fetch_singly(slot + pack * pack_bytes, flat + pack * pack_distance, last);
      return;
    }
    int flats[Packs];
    const char* from[Packs];
#pragma unroll
    for (int pack = 0; pack < Packs; ++pack) flats[pack] = min(flat + pack * pack_distance, last & ~3);
    locate(flats, from);
    const auto copy = [&]<int Bytes>() {
#pragma unroll
      for (int pack = 0; pack < Packs; ++pack) copy_bytes_async<Bytes>(slot + pack * pack_bytes, from[pack]);
    };
    if (fetch == Fetch::words) return copy.template operator()<16>();
    fetch == Fetch::bfloat16s ? copy.template operator()<8>() : copy.template operator()<4>();
  }

  __device__ void fetch_singly(unsigned to, int flat, int last) const {
    int flats[]{min(flat, last), min(flat + 1, last), min(flat + 2, last), min(flat + 3, last)};
    const char* from[4];
    locate(flats, from);
    Words words;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (value_bytes == 4) copy_bytes_async<4>(to + 4 * i, from[i]);
      if (value_bytes == 2) words[i] = *reinterpret_cast<const std::uint16_t*>(from[i]);
      if (value_bytes == 1) words[i] = static_cast<std::uint8_t>(*from[i]);
    }
    if (value_bytes == 4) return;
    for (int i = 0; i < 4; ++i) words[i] <<= value_bytes == 2 ? 16U : 0U;
    store_shared(to, words);
  }

  /// Makes four words of what has arrived in the first one or two.
  __device__ Words widened(const Words& given) const {
    if (fetch == Fetch::one_word) return {given[0], given[0], given[0], given[0]};
    if (fetch == Fetch::bytes)
      return {given[0] & 0xFFU, given[0] >> 8U & 0xFFU, given[0] >> 16U & 0xFFU, given[0] >> 24U};
    return {given[0] << 16U, given[0] & 0xFFFF0000U, given[1] << 16U, given[1] & 0xFFFF0000U};
  }
};

struct FormulaOutput {
  Values<float> values;  ///< An int32 passes as the float of the same bits.
  bool packed;

  __device__ void put(int flat, int last, const Quad& pack) const {
    if (flat > last) return;
    if (packed) return values.put(flat, pack);
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (flat + i <= last) values.put<1>(flat + i, {pack[i]});
    }
  }
};

static_assert(sizeof(Step) == sizeof(Words));

template <class T>
constexpr int chunks_for(std::int64_t count) {
  return static_cast<int>(ceil_div(count * sizeof(T), sizeof(Words)));
}

/// The steps, then the outputs, then the inputs, each from the start of a chunk.
struct FormulaProgram {
  Words chunks[Formula::most_steps + chunks_for<FormulaOutput>(Formula::most_outputs) +
               chunks_for<FormulaInput>(Formula::most_inputs)];
};

struct FormulaSizes {
  int last, steps, inputs;
  int inputs_start, slots_start;  ///< In chunks.
  unsigned narrow_packs;          ///< A bit for each input that needs widening.
};

/// The same address, but one that the compiler no longer knows for that of an argument. Those are read a word at a
/// time, by a whole warp, through a cache that starts cold.
__device__ const Words* as_plain_memory(const Words* argument) {
  asm("" : "+l"(argument));
  return argument;
}

template <int Packs>
__global__ void __launch_bounds__(formula_threads)
    formula_kernel(const FormulaSizes formula, const __grid_constant__ FormulaProgram given) {
  extern __shared__ Words program[];
#pragma unroll 1
  for (int chunk = threadIdx.x; chunk < formula.slots_start; chunk += formula_threads)
    program[chunk] = as_plain_memory(given.chunks)[chunk];
  const auto* outputs = reinterpret_cast<const FormulaOutput*>(program + formula.steps);
  const auto* inputs = reinterpret_cast<const FormulaInput*>(program + formula.inputs_start);
  const unsigned first_step = settled(shared_address(program));
  const unsigned first_slot = settled(shared_address(program + formula.slots_start + threadIdx.x));
  const auto slot = [&](int number, int pack) { return first_slot + (number * Packs + pack) * pack_bytes; };
  const auto read = [&](int number, Word(&words)[4 * Packs]) {
#pragma unroll
    for (int pack = 0; pack < Packs; ++pack) {
      const Words kept = load_shared(slot(number, pack));
      for (int i = 0; i < 4; ++i) words[4 * pack + i] = kept[i];
    }
  };
  __syncthreads();
  await_earlier_kernels();
#pragma unroll 1
  for (int flat = blockIdx.x * Packs * pack_distance + 4 * threadIdx.x; flat <= formula.last;
       flat += gridDim.x * Packs * pack_distance) {
#pragma unroll 1
    for (int input = 0; input < formula.inputs; ++input)
      inputs[input].start_fetch<Packs>(slot(input, 0), flat, formula.last);
    end_copy_group();
    await_copy_groups<0>();
#pragma unroll 1
    for (unsigned narrow = formula.narrow_packs; narrow != 0; narrow &= narrow - 1) {
      const int input = __ffs(static_cast<int>(narrow)) - 1;
#pragma unroll
      for (int pack = 0; pack < Packs; ++pack)
        store_shared(slot(input, pack), inputs[input].widened(load_shared(slot(input, pack))));
    }

    Word values[4 * Packs]{};
    Words next = load_shared(first_step);
#pragma unroll 1
    for (int number = 1; number <= formula.steps; ++number) {
      const auto step = std::bit_cast<Step>(next);
      next = load_shared(first_step + number * sizeof(Step));
      take_step(step, values, read);
      const auto pack_of = [&](int pack) {
        return Words{values[4 * pack], values[4 * pack + 1], values[4 * pack + 2], values[4 * pack + 3]};
      };
      if (step.kept != Step::none) {
#pragma unroll
        for (int pack = 0; pack < Packs; ++pack) store_shared(slot(step.kept, pack), pack_of(pack));
      }
      if (step.output == Step::none) continue;
#pragma unroll
      for (int pack = 0; pack < Packs; ++pack)
        outputs[step.output].put(flat + pack * pack_distance, formula.last, std::bit_cast<Quad>(pack_of(pack)));
    }
  }
}

Fetch fetch_for(const Operand& operand, const Path& path) {
  const std::vector<Path::Axis>& axes = path.axes;
  const bool is_words = size_of(operand.type) == 4;
  if (axes.empty() || (axes[0].stride == 0 && (axes.size() == 1 || axes[0].length % 4 == 0)))
    return is_words ? Fetch::one_word : Fetch::singly;
  const auto keeps_packs = [](const Path::Axis& axis) { return axis.stride % 4 == 0; };
  if (axes[0].stride != 1 || path.start % 4 != 0 || !packs_of_four(axes[0].length, {operand}) ||
      !std::all_of(axes.begin() + 1, axes.end(), keeps_packs)) {
    return Fetch::singly;
  }
  if (is_words) return Fetch::words;
  return operand.type == Type::bfloat16 ? Fetch::bfloat16s : Fetch::bytes;
}

FormulaInput input_of(const Operand& operand, const Path& path, const Launch& launch) {
  FormulaInput input{};
  input.start = launch.data<char>(operand) + path.start * size_of(operand.type);
  input.fetch = fetch_for(operand, path);
  input.value_bytes = static_cast<std::uint8_t>(size_of(operand.type));
  if (path.axes.empty()) return input;
  for (; input.last_axis + 1 < std::ssize(path.axes); ++input.last_axis) {
    input.strides[input.last_axis] = static_cast<int>(path.axes[input.last_axis].stride);
    input.lengths[input.last_axis] = path.axes[input.last_axis].length;
  }
  input.strides[Formula::most_axes - 1] = static_cast<int>(path.axes.back().stride);
  return input;
}

/// Returns where they end.
template <class T>
int place(const std::vector<T>& items, FormulaProgram& program, int start) {
  std::memcpy(program.chunks + start, items.data(), items.size() * sizeof(T));
  return start + chunks_for<T>(std::ssize(items));
}

}  // namespace

void launch_formula(const Formula& formula, const Launch& launch) {
  const std::int64_t size = formula.outputs[0].size();
  std::vector<FormulaOutput> outputs;
  for (const Operand& output : formula.outputs) outputs.push_back({{output, launch}, packs_of_four(size, {output})});
  std::vector<FormulaInput> inputs;
  FormulaSizes sizes{};
  for (std::size_t i = 0; i < formula.inputs.size(); ++i) {
    const Fetch fetch = inputs.emplace_back(input_of(formula.inputs[i], formula.paths[i], launch)).fetch;
    if (fetch != Fetch::words && fetch != Fetch::singly) sizes.narrow_packs |= 1U << i;
  }
  FormulaProgram program{};
  sizes.last = static_cast<int>(size - 1);
  sizes.inputs = static_cast<int>(inputs.size());
  sizes.steps = place(formula.steps, program, 0);
  sizes.inputs_start = place(outputs, program, sizes.steps);
  sizes.slots_start = place(inputs, program, sizes.inputs_start);

  // Two packs halve the cost of decoding, which only counts once the card is full.
  const std::int64_t multiprocessors = hardware().multiprocessors;
  const std::int64_t blocks = ceil_div(size, pack_distance);
  const int packs = blocks > 4 * multiprocessors && formula.slots <= Formula::most_slots / 2 ? 2 : 1;
  launch_kernel(packs == 2 ? formula_kernel<2> : formula_kernel<1>,
                std::min(ceil_div(blocks, packs), 16 * multiprocessors), formula_threads,
                sizeof(Words) * sizes.slots_start + pack_bytes * packs * formula.slots, stream_of(launch), sizes,
                program);
}

}  // namespace oribi::cuda
