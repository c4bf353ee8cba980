// Predicting from and into an app's own memory.
#include <array>

#include "oribi/eigen.hpp"
#include "training/graph_models.hpp"

namespace oribi::testing {
namespace {

/// (a, b) gives (a + 10b, 2a + 20b, 3a + 30b).
Model fixed_product() {
  Sequential model{Input({2}), Dense(3, {.use_bias = false})};
  model.set_weights({Tensor({2, 3}, {1, 2, 3, 10, 20, 30})});
  return model;
}

TEST_CASE("a tensor wraps a buffer at any alignment, and never writes to a const one") {
  std::vector<float> buffer(100, 1);
  for (const int start : {0, 1, 2, 3, 5}) {
    const Tensor view = Tensor::wrap(buffer.data() + start, {2, 40});
    CHECK(view.data<float>() == buffer.data() + start);
    view.assign(view.to(default_device()) + 1);
    CHECK(sum(view * view).item() == sum(square(Tensor({80}, view.values()))).item());
  }
  CHECK((buffer[0] == 2 && buffer[5] == 6 && buffer[84] == 2 && buffer[85] == 1));
  Tensor::wrap(buffer.data() + 1, {4}).assign(Tensor::wrap(buffer.data(), {4}));
  CHECK(std::vector(buffer.begin(), buffer.begin() + 5) == std::vector<float>{2, 2, 3, 4, 5});

  static constexpr std::array<float, 3> fixed{1, 2, 3};
  const Tensor constant = Tensor::wrap(fixed.data(), {1, 3});
  check_values(constant * 2, {2, 4, 6}, 0);
  check_error([&] { constant[0].assign(zeros({3})); }, {"const buffer"});
  check_error([&] { fixed_product().predict_into(ones({1, 2}), constant); }, {"const buffer"});
  check_error([] { Tensor::wrap(static_cast<float*>(nullptr), {1}); }, {"null"});
}

TEST_CASE("predict_into fills the caller's tensors, and follows the weights") {
  Model model = fixed_product();
  std::array<float, 2> in{1, 2};
  std::array<float, 3> out{};
  const Tensor x = Tensor::wrap(in.data(), {2});
  const Tensor y = Tensor::wrap(out.data(), {3});
  model.predict_into(x, y);
  CHECK(out == std::array<float, 3>{21, 42, 63});
  in[1] = 0;
  model.set_weights({-model.get_weights()[0]});
  model.predict_into(x.to(default_device()), y);
  CHECK(out == std::array<float, 3>{-1, -2, -3});
  check_error([&] { model.predict_into(ones({2, 2}), y); }, {"float32(2, 3)", "float32(3)"});
  check_error([&] { model.predict_into(x, zeros({3}, DType::float64)); }, {"float64"});
  check_error([&] { model.predict_into(x, {y, y}); }, {"1 outputs", "for 2"});

  for (const bool eagerly : {false, true}) {
    const std::vector<Tensor> outputs{empty({11, 3}), empty({11, 2})};
    tangle(eagerly).predict_into(tangle_data().tensors().inputs(), outputs);
    check_close(flattened(outputs), keras_graph_result("tangle/predictions"));
  }
}

TEST_CASE("predict sees a layer that was added, and the model's preprocessing") {
  Sequential model{Input({1}), Rescaling(2)};
  check_values(model.predict(column({1})), {2}, 0);
  model.add(model.layers()[0]);
  check_values(model.predict(column({1})), {4}, 0);

  Sequential prepared = small_convnet();
  prepared.fit(small_images(8).augment({augment::standardize()}), {.verbose = 0});
  const Tensor scores = empty({8, 3});
  prepared.predict_into(small_images(8).tensors().x, scores);
  check_close(scores, prepared.predict(small_images(8)));
  check_close(Model(prepared.input(), prepared.output()).predict(small_images(8)), scores);
}

TEST_CASE("Eigen matrices and tensors share memory in either order") {
  const Model model = fixed_product();
  RowMajorMatrix rows(2, 2);
  rows << 1, 2, 3, 4;
  const Tensor scores = model.predict(as_tensor(std::as_const(rows)));
  CHECK((as_matrix(scores).data() == scores.data<float>() && as_matrix(scores)(1, 2) == 129));
  CHECK(as_columns(scores)(2, 1) == 129);

  const Eigen::MatrixXf columns = rows.transpose();
  Eigen::MatrixXf results(3, 2);
  model.predict_into(columns_as_tensor(columns), columns_as_tensor(results));
  CHECK((results(0, 0) == 21 && results(2, 1) == 129));
  check_values(as_tensor(results.col(1)), {43, 86, 129}, 0);
  check_error([&] { as_tensor(results.row(0)); }, {"gaps"});
  check_error([&] { columns_as_tensor(results.topRows(2)); }, {"gaps"});
  check_error([&] { columns_as_tensor(columns).assign(zeros({2, 2})); }, {"const buffer"});
}

}  // namespace
}  // namespace oribi::testing
