#include "preprocessing.hpp"

#include <cmath>

#include "helpers.hpp"
#include "oribi/augmentation.hpp"

namespace oribi::testing {
namespace {

Tensor preprocessed(const Transform& transform, const Tensor& x) { return transform.rule().apply(x, nullptr); }

Transform rebuilt(const Transform& transform) {
  const TransformRule& rule = transform.rule();
  return detail::make_transform(rule.name(), Config::parse(rule.config().to_json()), rule.statistics());
}

TEST_CASE("resizing puts pixel centres at half-integers") {
  check_values(preprocessed(augment::resize({1, 4}), Tensor({1, 2}, {0, 100})), {0, 25, 75, 100});
}

TEST_CASE("resizing matches Keras, and denoising SciPy") {
  using namespace augment;
  const std::vector<std::pair<std::string, Transform>> cases{
      {"resize up", resize({9, 10})},
      {"resize down", resize({3, 4})},
      {"resize nearest", resize({4, 11}, {.interpolation = "nearest"})},
      {"resize antialias", resize({2, 3}, {.antialias = true})},
      {"resize antialias", downsample(3)},
      {"resize crop", resize({4, 2}, {.crop_to_aspect_ratio = true})},
      {"median", median_filter()},
      {"gaussian", gaussian_filter(1.2)}};
  for (const auto& entry : cases) {
    INFO(entry.first);
    const Tensor expected = expected_array(entry.first);
    check_close(preprocessed(entry.second, expected_array("noise")), expected);
    const Tensor bytes = preprocessed(rebuilt(entry.second), expected_array("noise", DType::uint8));
    CHECK(bytes.dtype() == DType::uint8);
    CHECK(largest_difference(bytes, expected) <= 0.501);
  }
}

TEST_CASE("equalize matches Pillow") {
  CHECK(same_bits(preprocessed(augment::equalize(), expected_array("dull", DType::uint8)),
                  expected_array("equalized", DType::uint8)));
  check_close(preprocessed(augment::equalize(), full({30, 30, 3}, 9)), full({30, 30, 3}, 9));
  check_error([] { preprocessed(augment::equalize(), full({2, 2}, 256)); }, {"0 to 255", "256"});
}

TEST_CASE("centring, standardizing and whitening match NumPy") {
  const Dataset data(expected_array("samples", DType::uint8));
  const auto check_fitted = [&](const Transform& transform, const std::string& name) {
    INFO(name);
    const Tensor result = data.augment({transform}).take(3).tensors().x;
    CHECK(result.dtype() == DType::float32);
    check_close(result, expected_array(name), 2e-5);
  };
  for (const std::string per : {"channel", "element", "sample"}) {
    check_fitted(augment::center(per), "center " + per);
    check_fitted(augment::standardize(per), "standardize " + per);
  }
  check_fitted(augment::zca_whiten(), "zca");
}

TEST_CASE("standardizing survives constants, a large mean and mixed sizes") {
  const Dataset table(Tensor({2, 2}, {0.1, 1e7 - 1, 0.1, 1e7 + 1}));
  check_values(table.augment({augment::standardize()}).tensors().x, {0, -1, 0, 1});
  const Dataset mixed = source_of(
      2, [](std::int64_t i, const ReadContext&) { return Sample{.x = i == 0 ? full({1, 1}, 8) : zeros({1, 3})}; });
  check_values(mixed.augment({augment::center()}).get(0).x, {6});
}

TEST_CASE("whitening decorrelates, with the same bits for any number of workers") {
  // More elements than one panel and more samples than one batch.
  const Dataset smooth = Dataset(noise_bytes({1500, 15, 14, 1}, 5)).augment({augment::gaussian_filter(0.6)}).cache();
  const Transform whiten = augment::zca_whiten({.epsilon = 1e-6});
  const Tensor white = smooth.prefetch(3).augment({whiten}).tensors().x;
  CHECK(same_bits(white, smooth.prefetch(0).augment({whiten}).tensors().x));
  const float* values = white.data<float>();
  for (const std::int64_t a : {0, 191, 209}) {
    for (std::int64_t b = 0; b < 210; ++b) {
      double total = 0;
      for (std::int64_t at = 0; at < white.size(); at += 210) total += values[at + a] * values[at + b];
      CHECK(std::abs((total / 1500) - (a == b ? 1 : 0)) < 1e-3);
    }
  }
}

TEST_CASE("what a model keeps is the fitted preprocessing, and it rebuilds exactly") {
  using namespace augment;
  const Transform invert = preprocessing_function("invert", [](const Tensor& x) {
    for (std::int64_t i = 0; i < x.size(); ++i) x.data<std::uint8_t>()[i] ^= 0xFFU;
    return x;
  });
  const Tensor images = noise_bytes({20, 20, 20, 2}, 6);
  const Dataset train =
      Dataset(images).augment({invert, shift(2), equalize(), crop(9), flip(), center_crop({3, 4}), center(),
                               standardize("element"), zca_whiten({.max_samples = 15}), center("sample")});
  std::vector<Transform> loaded;
  for (const Transform& transform : train.signature().inputs[0].preprocessing) loaded.push_back(rebuilt(transform));
  CHECK(loaded.size() == 8);
  // Other data is not fitted again.
  CHECK(same_bits(Dataset(images.rows(0, 2)).augment(loaded).tensors().x, train.take(2).tensors().x));
  CHECK(same_bits(images, noise_bytes({20, 20, 20, 2}, 6)));
}

TEST_CASE("fitting and rebuilding refuse what does not fit") {
  using namespace augment;
  const Dataset data(expected_array("samples"));
  const Transform per_channel = data.augment({center()}).transforms()[0];
  const Transform whiten = data.augment({zca_whiten()}).transforms()[0];
  check_error([&] { preprocessed(per_channel, zeros({2, 2, 3})); }, {"center", "(2, 2, 3)"});
  check_error([&] { preprocessed(whiten, zeros({3, 2, 2})); }, {"(2, 3, 2)", "(3, 2, 2)"});
  check_error([&] { data.take(0).augment({center()}); }, {"empty"});
  check_error([] { Dataset(full({3, 2}, std::nan(""))).augment({standardize()}); }, {"NaN"});
  check_error([] { Dataset(ones({3, 2})).augment({zca_whiten()}); }, {"samples that differ"});
  check_error([] { Dataset(ones({2, 64, 64, 3})).augment({zca_whiten()}); }, {"8192", "12288"});
  check_error([] { preprocessed(center(), zeros({2})); }, {"augment"});
  check_error([] { preprocessing_function("resize", [](const Tensor& x) { return x; }); }, {"built-in"});
  check_error([] { detail::make_transform("mine", {}, {}); }, {"mine", "register_transform"});
  check_error([] { detail::make_transform("center", {{"per", "channel"}}, {}); }, {"lacks its mean"});
  check_error([] { detail::make_transform("zca_whiten", {}, {{"mean", zeros({3})}, {"whitening", zeros({2, 2})}}); },
              {"(2, 2)"});
}

}  // namespace
}  // namespace oribi::testing
