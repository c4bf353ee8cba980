// The blocks of large nets, whose normalizations a GPU does in the prologues and epilogues of their convolutions.
#include <cmath>

#include "harness.hpp"
#include "oribi/autograd.hpp"
#include "oribi/graph.hpp"
#include "oribi/nn.hpp"
#include "oribi/ops.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

Argument filter(Size2D window, std::int64_t channels, std::int64_t filters) {
  const double bound = 2 / std::sqrt(static_cast<double>(window.height * window.width * channels));
  return {{window.height, window.width, channels, filters}, -bound, bound};
}

Tensor swish(const Tensor& x) { return activate(x, "silu"); }

Argument shift(std::int64_t channels) { return {{channels}, -1, 1}; }

/// With the arguments from `first` on as gamma and beta.
Tensor normalized(const Tensor& values, const Arguments& x, std::size_t first) {
  return batch_norm_training(values, x[first], x[first + 1]).output;
}

}  // namespace

TEST_CASE("rows: pointwise blocks") {
  struct Block {
    Shape input;
    std::int64_t inner;
  };
  const std::vector<Block> blocks{{{3, 5, 7, 8}, 24},     {{2, 9, 13, 24}, 144}, {{5, 7, 5, 136}, 40},
                                  {{2, 11, 6, 264}, 128}, {{1, 9, 9, 152}, 328}, {{7, 73, 75, 16}, 8},
                                  {{1, 9, 8, 40}, 584}};
  std::vector<Row> rows;
  for (const auto& [input, inner] : blocks) {
    const std::int64_t outer = input[3];
    const RowFunction residual = [](const Arguments& x) {
      const Tensor skip = conv2d(x[0], x[1]);
      const Tensor middle = swish(normalized(conv2d(skip, x[2]), x, 3));
      return conv2d(swish(normalized(conv2d(middle, x[5]), x, 6) + skip), x[2]);
    };
    const RowFunction excited = [](const Arguments& x) {
      const Tensor middle = swish(normalized(conv2d(x[0], x[1]), x, 2));
      return conv2d(middle * sigmoid(mean(middle, {1, 2}, true)), x[4]) + x[5];
    };
    append(rows,
           {{"1x1, batch_norm, 1x1, batch_norm, sum, 1x1",
             {{input},
              filter(1, outer, outer),
              filter(1, outer, inner),
              positive({inner}),
              shift(inner),
              filter(1, inner, outer),
              positive({outer}),
              shift(outer)},
             residual,
             Uses::conv},
            {"1x1, batch_norm, excitation, 1x1",
             {{input}, filter(1, outer, inner), positive({inner}), shift(inner), filter(1, inner, outer), shift(outer)},
             excited,
             Uses::conv}});
  }
  const RowFunction strided = [](const Arguments& x) {
    const Tensor images = tanh(x[0]);
    return conv2d(images, x[1], {.strides = {2, 3}}) * conv2d(images, x[2], {.strides = {2, 3}, .padding = "same"});
  };
  rows.push_back({"two strided 1x1", {{{3, 91, 101, 40}}, filter(1, 40, 8), filter(1, 40, 8)}, strided, Uses::conv});
  check_rows(rows);
}

TEST_CASE("rows: depthwise blocks") {
  struct Block {
    Shape input;
    Size2D window;
    ConvOptions options;
  };
  const ConvOptions same{.padding = "same"};
  const ConvOptions halving{.strides = 2, .padding = "same"};
  const std::vector<Block> blocks{{{9, 31, 29, 40}, 3, same},
                                  {{11, 20, 26, 48}, 3, halving},
                                  {{53, 7, 7, 104}, 5, same},
                                  {{5, 43, 39, 33}, 5, halving},
                                  {{3, 30, 41, 72}, 7, same},
                                  {{7, 47, 50, 17}, {4, 2}, {.strides = {3, 1}}},
                                  {{40, 1, 280, 24}, {1, 5}, {.strides = {1, 2}}}};
  std::vector<Row> rows;
  for (const Block& block : blocks) {
    const std::int64_t channels = block.input[3];
    const ConvOptions options = block.options;
    Argument depthwise = filter(block.window, 1, channels);
    const RowFunction inverted = [=](const Arguments& x) {
      const Tensor expanded = swish(normalized(conv2d(x[0], x[1]), x, 2));
      return swish(normalized(conv2d(expanded, x[4], options), x, 5));
    };
    // The second normalization all but undoes the first one's gamma, whose gradient would be mostly rounding.
    rows.push_back({"1x1, batch_norm, depthwise, batch_norm",
                    {{block.input.erase(3).insert(3, 8)},
                     filter(1, 8, channels),
                     constant({channels}, 0.5, 2),
                     shift(channels),
                     depthwise,
                     positive({channels}),
                     shift(channels)},
                    inverted,
                    Uses::conv});
    // Each gradient alone.
    Argument images{block.input};
    (rows.size() % 4 == 1 ? images : depthwise).has_gradient = false;
    rows.push_back({"depthwise+bias", {images, depthwise, shift(channels)}, OF_X(conv2d(x[0], x[1], options) + x[2])});
  }
  check_rows(rows);
}

TEST_CASE("rows: narrow blocks") {
  struct Block {
    Shape input;
    Size2D window;
    std::int64_t inner;
    const char* padding = "same";
  };
  const std::vector<Block> blocks{{{9, 47, 39, 8}, 3, 24},
                                  {{3, 70, 93, 32}, 3, 40, "valid"},
                                  {{4, 63, 66, 72}, {2, 3}, 16},
                                  {{2, 90, 95, 16}, {5, 4}, 8},
                                  {{17, 31, 32, 64}, {3, 2}, 64}};
  std::vector<Row> rows;
  for (const Block& block : blocks) {
    const std::int64_t outer = block.input[3];
    const ConvOptions options{.padding = block.padding};
    const RowFunction twice = [=](const Arguments& x) {
      return conv2d(swish(normalized(conv2d(tanh(x[0]), x[1], options), x, 2)), x[4], options) + x[5];
    };
    rows.push_back({"conv2d, batch_norm, conv2d",
                    {{block.input},
                     filter(block.window, outer, block.inner),
                     positive({block.inner}),
                     shift(block.inner),
                     filter(block.window, block.inner, outer),
                     shift(outer)},
                    twice,
                    Uses::conv});
  }
  struct First {
    Shape input;
    Size2D window;
    ConvOptions options;
  };
  const std::vector<First> firsts{{{9, 205, 190, 3}, 7, {.strides = 2, .padding = "same"}},
                                  {{7, 223, 225, 3}, {3, 4}, {.strides = 2}},
                                  {{5, 460, 456, 1}, 4, {.strides = 4}}};
  for (const First& first : firsts) {
    const ConvOptions options = first.options;
    rows.push_back({"first layer, batch_norm",
                    {constant(first.input), filter(first.window, first.input[3], 8), positive({8}), shift(8)},
                    OF_X(normalized(conv2d(x[0], x[1], options), x, 2)),
                    Uses::conv});
  }
  check_rows(rows);
}

TEST_CASE("a bias before batch statistics has no gradient, and costs no sum") {
  Random random(5);
  const Tensor images = random.uniform_tensor({4, 3, 5, 6}, -1, 1).to(default_device());
  const auto gradient_of_bias = [](const std::vector<Tensor>& x) {
    const Tensor bias = x[1].clone().set_requires_grad();
    const Tensor y = batch_norm_training(x[0] + bias, x[1] + 2, x[1]).output;
    return gradients(sum(y * y * y), {bias});
  };
  const std::vector given{images, images[0][0][0].clone()};
  CHECK(max(abs(gradient_of_bias(given)[0])).item() < 1e-2);
  CHECK(max(abs(trace(gradient_of_bias, given)(given)[0])).item() == 0);
}

}  // namespace oribi::testing
