#include <numeric>

#include "kernels/kernels.hpp"
#include "kernels/values.cuh"
#include "kernels/walk.cuh"

namespace oribi::cuda {
namespace {

/// Moving data needs only the size of an element.
template <class Function>
void dispatch_size(std::int64_t bytes, Function&& function) {
  if (bytes == 1) return function.template operator()<std::uint8_t>();
  if (bytes == 2) return function.template operator()<std::uint16_t>();
  if (bytes == 4) return function.template operator()<std::uint32_t>();
  if (bytes == 8) return function.template operator()<std::uint64_t>();
  function.template operator()<Pack<std::uint64_t, 2>>();
}

template <class T>
struct StridedCopy {
  const T* x;
  T* y;
  Walk walk;
  bool writes_strided;
  __device__ void operator()(std::int64_t i) const {
    const std::int64_t strided = walk(i);
    y[writes_strided ? strided : i] = x[writes_strided ? i : strided];
  }
};

template <class T>
struct Clear {
  T* y;
  __device__ void operator()(std::int64_t i) const { y[i] = {}; }
};

template <class T>
struct TakeRows {
  const T* table;
  const std::int32_t* indices;
  const std::int64_t* cursor;  ///< Where in `indices` to start; null for the beginning.
  T* y;
  std::int64_t rows, width;
  Divisor narrow_width;
  __device__ void operator()(std::int64_t i) const {
    const std::int64_t taken =
        i <= INT32_MAX && width <= INT32_MAX ? narrow_width.divide(static_cast<int>(i)) : i / width;
    const std::int64_t row = indices[(cursor != nullptr ? *cursor : 0) + taken];
    y[i] = row >= 0 && row < rows ? table[(row - taken) * width + i] : T{};
  }
};

/// Some neighbouring parts of each row of a concatenation.
template <class T>
struct JoinRows {
  static constexpr int most_parts = 16;
  const T* parts[most_parts];
  int starts[most_parts + 1];  ///< Of each part's columns, and then their end.
  T* y;
  int y_width;
  Divisor width;

  __device__ void operator()(std::int64_t i) const {
    int row = static_cast<int>(i);
    const int column = width.split(row);
    int part = 0;
    while (column >= starts[part + 1]) ++part;
    y[row * y_width + column] = parts[part][row * (starts[part + 1] - starts[part]) + column - starts[part]];
  }
};

struct TakeScaledRows {
  const std::uint8_t* table;
  const std::int32_t* order;
  const std::int64_t* cursor;
  float* y;
  Divisor width;
  float scale, offset;
  __device__ void operator()(std::int64_t pack) const {
    int sample = static_cast<int>(4 * pack);
    const int column = width.split(sample);
    const auto bytes = load<4>(table + std::int64_t{order[*cursor + sample]} * width.value + column);
    Pack<float, 4> scaled;
    for (int i = 0; i < 4; ++i) scaled[i] = static_cast<float>(bytes[i]) * scale + offset;
    store(y + 4 * pack, scaled);
  }
};

__global__ void transpose_kernel(Values<float> from, Values<float> to, int rows, int columns) {
  __shared__ float tile[32][33];
  await_earlier_kernels();
  const int tiles_across = (columns + 31) / 32;
  const int top = static_cast<int>(blockIdx.x) / tiles_across * 32;
  const int left = static_cast<int>(blockIdx.x) % tiles_across * 32;
  const int x = static_cast<int>(threadIdx.x);
  for (int y = static_cast<int>(threadIdx.y); y < 32; y += 8) {
    if (top + y < rows && left + x < columns) tile[y][x] = from.at<1>((top + y) * columns + left + x)[0];
  }
  __syncthreads();
  for (int y = static_cast<int>(threadIdx.y); y < 32; y += 8) {
    if (left + y < columns && top + x < rows) to.put<1>((left + y) * rows + top + x, {tile[x][y]});
  }
}

void copy_strided(const Operand& x, const Operand& y, const Strided& layout, bool writes_strided,
                  const Launch& launch) {
  const Operand& dense = writes_strided ? x : y;
  dispatch_size(size_of(x.type), [&]<class T>() {
    for_each_index(dense.size(), launch,
                   StridedCopy<T>{launch.data<T>(x), launch.data<T>(y), Path(dense, layout), writes_strided});
  });
}

void join_rows(const std::vector<Operand>& parts, const Operand& y, const Launch& launch) {
  const std::int64_t rows = y.dims[0];
  std::int64_t word_bytes = std::gcd(y.offset, 16);
  for (const Operand& part : parts) word_bytes = std::gcd(word_bytes, std::gcd(part.offset, part.bytes() / rows));
  const auto width_of = [&](const Operand& array) { return static_cast<int>(array.bytes() / rows / word_bytes); };
  dispatch_size(word_bytes, [&]<class T>() {
    JoinRows<T> body{};
    body.y = launch.data<T>(y);
    body.y_width = width_of(y);
    for (auto part = parts.begin(); part != parts.end(); body.y += body.width.value) {
      int count = 0;
      for (; count < body.most_parts && part != parts.end(); ++count, ++part) {
        body.parts[count] = launch.data<T>(*part);
        body.starts[count + 1] = body.starts[count] + width_of(*part);
      }
      body.width = body.starts[count];
      for_each_index(rows * body.width.value, launch, body);
    }
  });
}

void take_rows(const OpArguments& op, const Operand& cursor, const Launch& launch) {
  const Operand& table = op.inputs[0];
  const Operand& y = op.outputs[0];
  const std::int64_t row_bytes = table.bytes() / table.dims[0];
  const std::int64_t word_bytes = std::gcd(std::gcd(row_bytes, 16), std::gcd(table.offset, y.offset));
  const std::int64_t width = row_bytes / word_bytes;
  dispatch_size(word_bytes, [&]<class T>() {
    for_each_index(
        y.bytes() / word_bytes, launch,
        TakeRows<T>{launch.data<T>(table), launch.data<std::int32_t>(op.inputs[1]), launch.data<std::int64_t>(cursor),
                    launch.data<T>(y), table.dims[0], width, std::min<std::int64_t>(width, INT32_MAX)});
  });
}

}  // namespace

void launch_strided_read(const OpArguments& op, const Launch& launch) {
  copy_strided(op.inputs[0], op.outputs[0], op.attributes.as<Strided>(), false, launch);
}

void launch_strided_write(const OpArguments& op, const Launch& launch) {
  const Operand& y = op.outputs[0];
  dispatch_size(size_of(y.type), [&]<class T>() { for_each_index(y.size(), launch, Clear<T>{launch.data<T>(y)}); });
  copy_strided(op.inputs[0], y, op.attributes.as<Strided>(), true, launch);
}

void launch_concatenate(const OpArguments& op, const Launch& launch) {
  const Operand& y = op.outputs[0];
  if (y.size() <= INT32_MAX) return join_rows(op.inputs, y, launch);
  Strided columns{0, {y.dims[1], 1}};
  for (const Operand& part : op.inputs) {
    copy_strided(part, y, columns, true, launch);
    columns.start += part.dims[1];
  }
}

void launch_take(const OpArguments& op, const Launch& launch) { take_rows(op, {}, launch); }
void launch_take_batch(const OpArguments& op, const Launch& launch) { take_rows(op, op.inputs[2], launch); }

void launch_take_scaled_batch(const OpArguments& op, const Launch& launch) {
  const Operand& table = op.inputs[0];
  const auto line = op.attributes.as<Affine>();
  for_each_index(
      op.outputs[0].size() / 4, launch,
      TakeScaledRows{launch.data<std::uint8_t>(table), launch.data<std::int32_t>(op.inputs[1]),
                     launch.data<std::int64_t>(op.inputs[2]), launch.data<float>(op.outputs[0]),
                     table.size() / table.dims[0], static_cast<float>(line.scale), static_cast<float>(line.offset)});
}

void launch_transpose(const Operand& from, const Operand& to, std::int64_t rows, const Launch& launch) {
  const std::int64_t columns = from.size() / rows;
  launch_kernel(transpose_kernel, static_cast<unsigned>(ceil_div(rows, 32) * ceil_div(columns, 32)), {32, 8}, 0,
                stream_of(launch), Values<float>(from, launch), Values<float>(to, launch), static_cast<int>(rows),
                static_cast<int>(columns));
}

}  // namespace oribi::cuda
