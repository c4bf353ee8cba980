#include "new_head.hpp"

#include <algorithm>
#include <cmath>

#include "oribi/autograd.hpp"
#include "oribi/detail/interruption.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/layers.hpp"
#include "oribi/ops.hpp"

namespace oribi::applications {
namespace {

constexpr std::int64_t pictures_at_once = 32;

/// The features are centred and scaled for the regression, and that is then folded into its weights. One scale serves
/// all, since a feature that hardly varies now would else get weights that fine-tuning cannot bear.
std::vector<Tensor> regression_weights(const Features& all, std::int64_t classes) {
  const std::int64_t count = all.rows.shape()[0];
  const std::int64_t width = all.rows.shape()[1];
  const Tensor centre = mean(all.rows, 0);
  const double spread = std::sqrt(mean(square(all.rows - centre)).item());
  if (!std::isfinite(spread) || spread == 0) {
    detail::fail("the base gives ",
                 spread == 0 ? "the same features for all pictures" : "features that are not finite");
  }
  const std::int64_t batch_size = std::min<std::int64_t>(count, 128);
  const std::int64_t steps = (count + batch_size - 1) / batch_size;
  const std::int64_t epochs = std::max<std::int64_t>(500 / steps, 10);
  const double penalty = 0.01 * static_cast<double>(width) / static_cast<double>(count);
  Sequential regression{Input({width}), Dense(classes, {.activation = "softmax",
                                                        .kernel_initializer = "zeros",
                                                        .kernel_regularizer = regularizers::L2(penalty)})};
  regression.compile({.optimizer = Adam({.learning_rate = CosineDecay(0.1 / std::sqrt(width), epochs * steps)}),
                      .loss = "sparse_categorical_crossentropy"});
  regression.fit((all.rows - centre) / spread, all.labels,
                 {.batch_size = batch_size, .epochs = epochs, .verbose = 0, .sample_weight = all.weights});
  detail::check_interruption();
  const std::vector<Tensor> fitted = regression.get_weights();
  const Tensor kernel = fitted[0] / spread;
  return {kernel, fitted[1] - matmul(centre, kernel)};
}

/// False if, of some class's pictures that the head knows, most are another's when mirrored.
bool keeps_classes(const Features& plain, const Features& mirrored, const std::vector<Tensor>& head) {
  const auto right_by_class = [&](const Tensor& rows) {
    const Tensor guesses = argmax(matmul(rows, head[0]) + head[1]);
    return sum(one_hot(guesses, head[1].size()) * one_hot(mirrored.labels, head[1].size()), 0).values();
  };
  const std::vector<double> before = right_by_class(plain.rows.rows(0, mirrored.rows.shape()[0]));
  const std::vector<double> after = right_by_class(mirrored.rows);
  constexpr double enough = 4;
  return std::ranges::equal(before, after, [](double was, double is) { return was < enough || is >= was / 2; });
}

/// This batch size changes no result and is not the user's, so it shrinks until it fits.
Tensor predict_in_memory(const Model& model, const Tensor& x, std::int64_t& batch_size) {
  for (;; batch_size /= 2) {
    try {
      return model.predict(x, {.batch_size = batch_size});
    } catch (const OutOfMemoryError&) {
      if (batch_size == 1) throw;
    }
  }
}

}  // namespace

Features features_in(const Model& features, const Dataset& pictures, const Labelling& labelling, bool mirrored) {
  std::vector<Tensor> rows;
  std::vector<Tensor> labels;
  std::vector<Tensor> weights;
  std::int64_t batch_size = 32;
  for (const Sample& batch : pictures.batch(pictures_at_once)) {
    detail::check_interruption();
    rows.push_back(predict_in_memory(features, mirrored ? flip(batch.x, 2) : batch.x, batch_size));
    labels.push_back(labelling.is_one_hot ? argmax(batch.y) : cast(reshape(batch.y, {-1}), DType::int32));
    if (batch.weight.defined()) weights.push_back(batch.weight);
  }
  return {concatenate(rows), concatenate(labels), weights.empty() ? Tensor() : concatenate(weights)};
}

Labelling labelling_of(const Dataset& pictures) {
  if (pictures.size() == 0) detail::fail("there are no pictures to learn from");
  const Sample first = pictures.get(0);
  if (first.inputs().size() != 1 || first.x.rank() < 2 || first.x.rank() > 3 || first.targets().size() != 1 ||
      first.y.rank() > 1) {
    detail::fail("each sample must be one picture, (height, width, channels), and its class");
  }
  const bool is_one_hot = first.y.size() > 1;
  std::int64_t classes = is_one_hot ? first.y.size() : std::ssize(pictures.class_names());
  if (is_one_hot && std::abs(sum(first.y).item() - 1) > 1e-3) {
    detail::fail("each picture must have one class, but the first one's targets add up to ", sum(first.y).item());
  }
  for (std::int64_t i = 0; !is_one_hot && pictures.class_names().empty() && i < pictures.size(); ++i) {
    constexpr double most_classes = 1 << 20;
    const double label = pictures.get(i).y.item();
    if (label != std::floor(label) || label < 0 || label >= most_classes) {
      detail::fail("labels must be the numbers of classes, but sample ", i, " has ", label);
    }
    classes = std::max(classes, static_cast<std::int64_t>(label) + 1);
  }
  if (classes < 2) detail::fail("a classifier needs two or more classes, but the pictures have one");
  return {classes, is_one_hot};
}

NewHead train_head(const Model& features, const Dataset& pictures, const Labelling& labelling, bool tries_mirroring) {
  constexpr std::int64_t most_values = std::int64_t{1} << 26;
  constexpr std::int64_t most_mirrored = 512;
  const Dataset some = pictures.shuffle(0).take(std::max(most_values / features.output_shape()[1], most_mirrored));
  const Features plain = features_in(features, some, labelling, false);
  NewHead head{regression_weights(plain, labelling.classes), false};
  if (tries_mirroring) {
    const Dataset few = some.take(std::min(24 * labelling.classes, most_mirrored));
    head.may_mirror = keeps_classes(plain, features_in(features, few, labelling, true), head.weights);
  }
  return head;
}

}  // namespace oribi::applications
