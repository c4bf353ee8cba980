#pragma once

// The functions of one float, as ROW(name, value, gradient). A row is all that one needs: the public function, its op,
// and its arithmetic on every device come from here.
//   value:    of the number x, in what C++, CUDA and OpenCL C have in common. NaN must pass through.
//   gradient: of the tensors x, y (the result) and dy, in other ops.
// clang-format off
#define ORIBI_UNARY_TABLE(ROW) \
  ROW(exp,      exp(x),                                 dy * y) \
  ROW(expm1,    expm1(x),                               dy * exp(x)) \
  ROW(log,      log(x),                                 dy / x) \
  ROW(log1p,    log1p(x),                               dy / (1 + x)) \
  ROW(sqrt,     sqrt(x),                                dy / (y * 2)) \
  ROW(sin,      sin(x),                                 dy * cos(x)) \
  ROW(cos,      cos(x),                                 -dy * sin(x)) \
  ROW(tanh,     tanh(x),                                dy * (1 - y * y)) \
  ROW(erf,      erf(x),                                 dy * exp(-(x * x)) * (2 * std::numbers::inv_sqrtpi)) \
  ROW(floor,    floor(x),                               dy * 0) \
  ROW(sign,     x != x ? x : (x > 0) - (x < 0),         dy * 0) \
  ROW(relu,     x < 0 ? 0 : x,                          relu_gradient(dy, y)) \
  ROW(sigmoid,  reciprocal(1 + exp(-x)),                dy * (y * (1 - y))) \
  ROW(softplus, (x < 0 ? 0 : x) + log1p(exp(-fabs(x))), dy * sigmoid(x))
// clang-format on
