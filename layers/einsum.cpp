// The layers that multiply two tensors along named axes.
#include <algorithm>

#include "oribi/detail/utf8.hpp"
#include "oribi/layers.hpp"
#include "shared_steps.hpp"

namespace oribi {
namespace {

using detail::fail;

bool names(const std::string& letters, char letter) { return letters.find(letter) != std::string::npos; }

std::vector<int> axes_named(const std::string& wanted, const std::string& letters) {
  std::vector<int> axes;
  for (const char letter : wanted) axes.push_back(static_cast<int>(letters.find(letter)));
  return axes;
}

/// A character for each axis of the two factors and of their product.
struct Equation {
  std::string left, right, result;

  /// As one product of matrices, unless the right factor only scales the last axes.
  Tensor product(const Tensor& a, const Tensor& b) const {
    std::string shared;
    std::string rows;
    std::string summed;
    std::string columns;
    for (const char letter : left) {
      if (!names(right, letter)) {
        rows += letter;
      } else if (a.shape()[static_cast<int>(left.find(letter))] == b.shape()[static_cast<int>(right.find(letter))]) {
        (names(result, letter) ? shared : summed) += letter;
      } else {
        fail("cannot multiply shape ", a.shape(), " by shape ", b.shape(), " along axis ", left.find(letter));
      }
    }
    for (const char letter : right) columns.append(names(left, letter) ? 0 : 1, letter);
    if (result == left && left.ends_with(right)) return a * b;
    const auto matrices = [&](const Tensor& x, const std::string& own, const std::string& down,
                              const std::string& across) {
      const auto size = [&](const std::string& some) {
        return detail::lengths_of(axes_named(some, own), x.shape()).size();
      };
      const Shape shape{size(down), size(across)};
      return reshape(detail::permuted(x, axes_named(shared + down + across, own)),
                     shared.empty() ? shape : shape.insert(0, size(shared)));
    };
    Shape shape = detail::lengths_of(axes_named(shared + rows, left), a.shape());
    for (const int axis : axes_named(columns, right)) shape = shape.insert(-1, b.shape()[axis]);
    Tensor y = reshape(matmul(matrices(a, left, rows, summed), matrices(b, right, summed, columns)), shape);
    std::string has = shared + rows + columns;
    for (int axis = y.rank() - 1; axis >= 0; --axis) {
      if (names(result, has[axis])) continue;
      y = sum(y, axis);
      has.erase(axis, 1);
    }
    return detail::permuted(y, axes_named(result, has));
  }
};

/// Digits stand for the axes of "...".
Equation parsed_equation(const std::string& text, const Shape& input) {
  const std::size_t comma = text.find(',');
  const std::size_t arrow = text.find("->");
  if (comma > arrow || arrow == std::string::npos) fail("the equation '", text, "' is not of the form 'ab,bc->ac'");
  Equation parts{text.substr(0, comma), text.substr(comma + 1, arrow - comma - 1), text.substr(arrow + 2)};
  const std::size_t elided = std::max<std::ptrdiff_t>(input.rank() + 3 - std::ssize(parts.left), 0);
  bool is_sound = text.find_first_of("0123456789") == std::string::npos;
  for (std::string* part : {&parts.left, &parts.right, &parts.result}) {
    if (const std::size_t dots = part->find("..."); dots != std::string::npos)
      part->replace(dots, 3, "01234567", elided);
  }
  for (const std::string& part : {parts.left, parts.right, parts.result}) {
    for (const char letter : part) {
      const char lower = detail::ascii_lower(letter);
      is_sound = is_sound && ((lower >= 'a' && lower <= 'z') || (lower >= '0' && lower <= '7')) &&
                 part.find(letter) == part.rfind(letter) && names(parts.left + parts.right, letter);
    }
  }
  if (!is_sound || std::ssize(parts.left) != input.rank() || parts.result.empty() || parts.result[0] != parts.left[0]) {
    fail("the equation '", text, "' does not fit inputs of shape ", input);
  }
  return parts;
}

}  // namespace

Tensor detail::einsum(std::string subscripts, const Tensor& a, const Tensor& b, bool has_batch) {
  std::erase(subscripts, ' ');
  const Equation equation = parsed_equation(subscripts, a.shape());
  const std::size_t batch = equation.right.find(equation.left[0]);
  if (std::ssize(equation.right) != b.rank() || batch != (has_batch ? 0 : std::string::npos)) {
    fail("the equation '", subscripts, "' does not keep the samples of shapes ", a.shape(), " and ", b.shape(),
         " apart");
  }
  return equation.product(a, b);
}

void EinsumDense::build(const Shape& input_shape) {
  const Equation equation = parsed_equation(equation_, input_shape);
  std::string declared = equation.result.substr(1);
  std::erase_if(declared, [](char letter) { return letter <= '9'; });
  if (std::ssize(declared) != output_shape_.rank())
    fail("the output_shape ", output_shape_, " does not fit '", equation_, "'");
  const auto length_of = [&](char letter) {
    const std::int64_t stated =
        names(declared, letter) ? output_shape_[static_cast<int>(declared.find(letter))] : any_size;
    if (!names(equation.left, letter)) return stated;
    const std::int64_t given = input_shape[static_cast<int>(equation.left.find(letter))];
    if (stated != any_size && given != any_size && stated != given) {
      fail("the output_shape ", output_shape_, " does not fit inputs of shape ", input_shape);
    }
    return given == any_size ? stated : given;
  };
  for (const char letter : declared) length_of(letter);
  Shape shape;
  std::int64_t rows = 1;
  for (const char letter : equation.right) {
    shape = shape.insert(-1, length_of(letter));
    if (!names(equation.result, letter)) rows *= shape[-1];
  }
  kernel_ = add_weight("kernel", shape,
                       {detail::as_matrix(options_.kernel_initializer, rows), true, options_.kernel_regularizer,
                        options_.kernel_constraint});
  if (!options_.bias_axes) return;
  const std::string& spanned = *options_.bias_axes;
  if (spanned.empty() || spanned.find_first_not_of(declared) != std::string::npos) {
    fail("the bias_axes '", spanned, "' are not of the output of '", equation_, "'");
  }
  shape = {};
  for (const char letter : equation.result.substr(equation.result.find_first_of(spanned))) {
    shape = shape.insert(-1, names(spanned, letter) ? length_of(letter) : 1);
  }
  bias_ = add_weight("bias", shape, ORIBI_WEIGHT_OPTIONS(bias));
}

Tensor EinsumDense::call(const Tensor& x, bool /*training*/) {
  return activate(detail::plus_bias(parsed_equation(equation_, x.shape()).product(x, kernel_), bias_),
                  options_.activation);
}

std::vector<MaskedTensor> Dot::call_with(const LayerCall& call) {
  const std::vector<int>& axes = *axes_.list();
  if (call.inputs.size() != 2) fail("takes two inputs, but got ", call.inputs.size());
  if (axes.size() > 2) fail("takes one axis or two, but got ", axes.size());
  std::array<Tensor, 2> sides;
  Equation equation{"abcdefgh", "aijklmno", ""};
  for (int i = 0; i < 2; ++i) {
    const Tensor x = detail::floating(call.inputs[i].value);
    const int axis = detail::sample_axes(i == 0 ? axes.front() : axes.back(), x.shape()).front();
    sides[i] = options_.normalize ? x / sqrt(maximum(sum(square(x), axis, true), 1e-14)) : x;
    std::string& letters = i == 0 ? equation.left : equation.right;
    letters.resize(x.rank());
    equation.result += std::string(letters).erase(axis, 1).substr(i);
    letters[axis] = 'z';
  }
  const Tensor y = equation.product(sides[0], sides[1]);
  return {{y.rank() == 1 ? expand_dims(y, 1) : y}};
}

}  // namespace oribi
