// The table of transposed convolutions, which run a convolution's kernels in the opposite roles.
#include <cmath>

#include "harness.hpp"
#include "oribi/nn.hpp"
#include "oribi/ops.hpp"
#include "support/testing.hpp"

namespace oribi::testing {

TEST_CASE("rows: conv2d_transpose") {
  struct Transposed {
    Shape input;
    Size2D window;
    std::int64_t filters;
    ConvTransposeOptions options{};
  };
  const std::vector<Transposed> cases{
      {{1, 1, 1, 1}, 1, 1},
      {{3, 1, 1, 12}, 4, 8},
      {{3, 7, 7, 32}, 3, 32, {.padding = "same"}},
      {{5, 7, 7, 64}, 4, 32, {.strides = 2, .padding = "same"}},
      {{2, 8, 5, 16}, 2, 8, {.strides = 2}},
      {{2, 4, 5, 33}, {2, 5}, 3, {.strides = 3}},
      {{2, 4, 5, 8}, 3, 5, {.strides = 3, .output_padding = Size2D(2, 0)}},
      {{2, 4, 5, 8}, {4, 2}, 8, {.strides = 2, .padding = "same", .output_padding = 0}},
      {{2, 4, 5, 8}, 2, 8, {.padding = "same", .output_padding = 0}},
      {{2, 6, 5, 3}, {2, 3}, 70, {.padding = "same", .dilation_rate = {3, 2}}},
  };
  std::vector<Row> rows;
  for (const Transposed& conv : cases) {
    const double bound = 2 / std::sqrt(static_cast<double>(conv.window.height * conv.window.width * conv.input[3]));
    const Argument kernel{{conv.window.height, conv.window.width, conv.filters, conv.input[3]}, -bound, bound};
    const std::string name = "conv2d_transpose " + kernel.shape.to_string();
    const RowFunction biased = OF_X(conv2d_transpose(relu(x[0]), x[1], conv.options) + x[2]);
    append(rows, {{name, {{conv.input}, kernel}, OF_X(conv2d_transpose(x[0], x[1], conv.options)), Uses::conv},
                  {.name = "relu+" + name + "+bias+relu",
                   .arguments = {{conv.input}, kernel, {{conv.filters}, -1, 1}},
                   .function = OF_X(relu(biased(x))),
                   .uses = Uses::conv,
                   .kink_distance = OF_X(abs(biased(x)))}});
  }
  check_rows(rows);
}

}  // namespace oribi::testing
