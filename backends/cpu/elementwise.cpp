#include <array>
#include <cstring>
#include <functional>
#include <type_traits>
#include <utility>

#include "epilogue.hpp"
#include "lowering.hpp"
#include "oribi/backend/dispatch.hpp"
#include "oribi/backend/elementwise_math.hpp"
#include "oribi/backend/random_bits.hpp"
#include "processor.hpp"
#include "walk.hpp"

namespace oribi::cpu {
namespace {

void copy_bytes(const Threads& threads, const char* from, char* to, Index bytes) {
  const bool overlap = std::less<const char*>()(from, to + bytes) && std::less<const char*>()(to, from + bytes);
  threads.split(bytes, overlap ? bytes : 8 * task_elements, [&](Range range) {
    std::memmove(to + range.begin, from + range.begin, static_cast<std::size_t>(range.size()));
  });
}

template <class From, class To>
void convert_range(const From* x, To* y, Range range) {
  for (Index i = range.begin; i < range.end; ++i) y[i] = convert<To>(x[i]);
}

/// Binary ops work on blocks of this length. A side that is broadcast is first written out, which leaves one loop.
constexpr Index binary_block = 1024;
template <class T>
using BinaryBlock = std::array<T, binary_block>;

template <class T>
void binary_loop(Binary kind, const T* a, const T* b, T* y, Index count) {
  const auto loop = [=](auto constant) {
    for (Index i = 0; i < count; ++i) y[i] = evaluate<T>(constant, a[i], b[i]);
  };
  // A kind that is a constant lets the loop vectorize; only the common ones repay the code.
  const auto ran = [&]<Binary... kinds>() {
    return ((kind == kinds && (loop(std::integral_constant<Binary, kinds>()), true)) || ...);
  };
  if constexpr (std::is_same_v<T, float>) {
    using enum Binary;
    if (ran.template operator()<add, subtract, multiply, divide, maximum, minimum, equal, less, less_equal>()) return;
  }
  loop(kind);
}

/// One side of a binary op, broadcast to the output's shape.
class BinarySide {
 public:
  BinarySide(const Operand& x, const Operand& y) : x_(x), is_whole_(x.size() == y.size()), walk_(y, strides(x, y)) {}

  /// Its values at these positions of the output: in place if they lie so, else in `spare`.
  template <class T>
  const T* read(const Launch& launch, Range block, BinaryBlock<T>& spare) const {
    if (is_whole_) return launch.data<T>(x_) + block.begin;
    walk_.gather(launch.data<T>(x_), block, spare.data());
    return spare.data();
  }

 private:
  static Strided strides(const Operand& x, const Operand& y) {
    Strided strided;
    Index stride = 1;
    for (Index back = 1; back <= std::min(x.rank, y.rank); ++back) {
      const Index length = x.dims[x.rank - back];
      strided.strides[y.rank - back] = length == 1 ? 0 : stride;
      stride *= length;
    }
    return strided;
  }

  Operand x_;
  bool is_whole_;
  Walk walk_;
};

/// Emits a stage with one input, whose `map(slice, positions)` computes some of the output.
template <class Map>
void emit_map(ProgramBuilder& builder, const Node& node, double cycles_per_element, Map map) {
  Stage stage = elementwise_stage(name_of(node.op), node.outputs[0], cycles_per_element);
  stage.sample_reads = {node.inputs[0]};
  stage.sample_writes = {node.outputs[0]};
  stage.run = [map, each = node.outputs[0].size() / stage.samples](const Slice& slice) {
    map(slice, slice.share(each));
  };
  emit(builder, node, std::move(stage));
}

/// Two float32 arrays of one size, such as the branches of a residual block.
void lower_paired(ProgramBuilder& builder, const Node& node) {
  const Fusion fusion = fuse_epilogue(builder, node);
  const Operand a = node.inputs[0];
  const Operand b = node.inputs[1];
  Stage stage = elementwise_stage(name_of(node.op), node.outputs[0]);
  stage.sample_reads = {a, b};
  stage.run = [=, kind = node.attributes.as<Binary>(), epilogue = fusion.epilogue](const Slice& slice) {
    const FusedOutput<float> y(epilogue, slice);
    const Range values = slice.share(a.size() / slice.batch);
    for (Index i = 0; i < ceil_div(values.size(), cached_elements); ++i) {
      const Range block = values.piece(i, cached_elements);
      vectorized([kind, left = slice.data(a) + block.begin, right = slice.data(b) + block.begin,
                  to = y.data() + block.begin, count = block.size()] { binary_loop(kind, left, right, to, count); });
      y.finish(block);
    }
  };
  emit(builder, fusion, std::move(stage));
}

}  // namespace

void lower_cast(ProgramBuilder& builder, const Node& node) {
  emit(builder, node, [x = node.inputs[0], y = node.outputs[0], threads = threads_of(builder)](const Launch& launch) {
    if (x.type == y.type) {
      copy_bytes(threads, launch.data<char>(x), launch.data<char>(y), y.bytes());
      return;
    }
    threads.split(y.size(), 2 * task_elements, [&](Range range) {
      dispatch(x.type, [&]<class From>() {
        dispatch(y.type, [&]<class To>() { convert_range(launch.data<From>(x), launch.data<To>(y), range); });
      });
    });
  });
}

void lower_affine(ProgramBuilder& builder, const Node& node) {
  const auto affine = node.attributes.as<Affine>();
  emit_map(builder, node, 0.4, [=, x = node.inputs[0], y = node.outputs[0]](const Slice& slice, Range range) {
    dispatch_float(y.type, [&]<class F>() {
      dispatch(x.type, [&]<class T>() {
        const auto scale = static_cast<F>(affine.scale);
        const auto offset = static_cast<F>(affine.offset);
        const T* const from = slice.data<T>(x);
        F* const to = slice.data<F>(y);
        for (Index i = range.begin; i < range.end; ++i) to[i] = static_cast<F>(from[i]) * scale + offset;
      });
    });
  });
}

void lower_unary(ProgramBuilder& builder, const Node& node) {
  const auto kind = node.attributes.as<Unary>();
  if (node.outputs[0].type == Type::float32 && simd::has_function(kind)) {
    const auto map = [=, x = node.inputs[0], y = node.outputs[0], &kernels = simd::kernels()](const Slice& slice,
                                                                                              Range range) {
      kernels.apply_function(kind, slice.data(x) + range.begin, range.size(), slice.data(y) + range.begin);
    };
    return emit_map(builder, node, 2, map);
  }
  emit_map(builder, node, 20, [=, x = node.inputs[0], y = node.outputs[0]](const Slice& slice, Range range) {
    dispatch_float(y.type, [&]<class F>() {
      const F* const from = slice.data<F>(x);
      F* const to = slice.data<F>(y);
      for (Index i = range.begin; i < range.end; ++i) to[i] = evaluate(kind, from[i]);
    });
  });
}

void lower_binary(ProgramBuilder& builder, const Node& node) {
  const Operand y = node.outputs[0];
  const auto kind = node.attributes.as<Binary>();
  if (y.type == Type::float32 && node.inputs[0].size() == y.size() && node.inputs[1].size() == y.size()) {
    return lower_paired(builder, node);
  }
  const BinarySide a(node.inputs[0], y);
  const BinarySide b(node.inputs[1], y);
  emit(builder, node, [=, threads = threads_of(builder)](const Launch& launch) {
    threads.split(y.size(), task_elements, [&](Range range) {
      dispatch(y.type, [&]<class T>() {
        BinaryBlock<T> spare_a;
        BinaryBlock<T> spare_b;
        for (Index i = 0; i < ceil_div(range.size(), binary_block); ++i) {
          const Range block = range.piece(i, binary_block);
          binary_loop(kind, a.read(launch, block, spare_a), b.read(launch, block, spare_b),
                      launch.data<T>(y) + block.begin, block.size());
        }
      });
    });
  });
}

void lower_binary_scalar(ProgramBuilder& builder, const Node& node) {
  const auto op = node.attributes.as<BinaryScalar>();
  emit_map(builder, node, 0.4, [=, x = node.inputs[0], y = node.outputs[0]](const Slice& slice, Range range) {
    dispatch(y.type, [&]<class T>() {
      BinaryBlock<T> number;
      std::fill_n(number.begin(), std::min(range.size(), binary_block), convert<T>(op.value));
      for (Index i = 0; i < ceil_div(range.size(), binary_block); ++i) {
        const Range block = range.piece(i, binary_block);
        const T* a = slice.data<T>(x) + block.begin;
        const T* b = number.data();
        if (op.reversed != 0) std::swap(a, b);
        binary_loop(op.kind, a, b, slice.data<T>(y) + block.begin, block.size());
      }
    });
  });
}

void lower_where(ProgramBuilder& builder, const Node& node) {
  const std::array inputs{node.inputs[0], node.inputs[1], node.inputs[2]};
  emit(builder, node, [inputs, y = node.outputs[0], threads = threads_of(builder)](const Launch& launch) {
    threads.split(y.size(), task_elements, [&](Range range) {
      dispatch(y.type, [&]<class T>() {
        const T* const condition = launch.data<T>(inputs[0]);
        const T* const a = launch.data<T>(inputs[1]);
        const T* const b = launch.data<T>(inputs[2]);
        T* const to = launch.data<T>(y);
        for (Index i = range.begin; i < range.end; ++i) {
          // Reading both sides first leaves no branch in the loop.
          const T if_true = a[i];
          const T if_false = b[i];
          to[i] = condition[i] != 0 ? if_true : if_false;
        }
      });
    });
  });
}

void lower_uniform(ProgramBuilder& builder, const Node& node) {
  emit(builder, node, [key = node.inputs[0], y = node.outputs[0], threads = threads_of(builder)](const Launch& launch) {
    threads.split(y.size(), task_elements, [&](Range range) {
      dispatch_float(y.type, [&]<class F>() {
        const std::uint64_t bits = *launch.data<std::uint64_t>(key);
        F* const to = launch.data<F>(y);
        for (Index i = range.begin; i < range.end; ++i) to[i] = uniform_value(bits, i);
      });
    });
  });
}

}  // namespace oribi::cpu
