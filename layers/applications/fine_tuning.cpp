// The recipe: a size, a new head on the base's features, and then all weights at a low rate.
#include <algorithm>

#include "base_features.hpp"
#include "nets.hpp"
#include "new_head.hpp"
#include "oribi/applications.hpp"
#include "oribi/detail/checks.hpp"
#include "oribi/detail/data_access.hpp"
#include "oribi/detail/matched_data.hpp"
#include "oribi/detail/sample_files.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/ops.hpp"

namespace oribi::applications {
namespace {

/// A net sees little in a tiny picture, since its first layers shrink that at once. Blowing it up more than fivefold
/// only costs time.
Size2D suitable_size(Size2D of_base, const Dataset& pictures) {
  constexpr std::int64_t looked_at = 15;
  constexpr std::int64_t step = 32;
  const Dataset originals = detail::before_resizing(pictures);
  std::int64_t longest = 0;
  for (std::int64_t i = 0; i < std::min(looked_at, originals.size()); ++i) {
    const Shape shape = originals.get(i).x.shape();
    longest = std::max({longest, shape[0], shape[1]});
  }
  const std::int64_t enough = std::max((5 * longest + step - 1) / step * step, 2 * step);
  return {std::min(of_base.height, enough), std::min(of_base.width, enough)};
}

Model base_model(const Base& base, const Dataset& pictures, const FineTuneOptions& options) {
  const auto* name = std::get_if<std::string>(&base);
  if (name == nullptr || detail::is_plain_file(detail::path_of(*name))) {
    if (options.weights != "imagenet") detail::fail("weights are for a base that is a name; a model has its own");
    return name == nullptr ? std::get<Model>(base) : load_model(*name);
  }
  const PublishedNet* net = find_net(*name);
  if (net == nullptr) {
    detail::fail("the base must be a model's file or one of ", detail::join(names()), ", but is '", *name, "'");
  }
  const Size2D size = options.image_size ? *options.image_size : suitable_size(trained_side, pictures);
  return create(*name, {.include_top = false,
                        .weights = options.weights,
                        .input_shape = {size.height, size.width, 3},
                        .pooling = net->has_tokens() ? "token" : "avg",
                        .verbose = options.verbose != 0});
}

/// The base's, with all of each picture brought to the size that the new model will have.
std::pair<Size2D, InputSignature> input_for(const Model& base, const Dataset& pictures, std::optional<Size2D> asked) {
  InputSignature input = base.signature().inputs.empty() ? InputSignature() : base.signature().inputs.front();
  const Shape takes = picture_shape(base);
  const Size2D usual = input.resizing ? input.resizing->size : trained_side;
  const Size2D open = asked ? *asked : suitable_size(usual, pictures);
  const Size2D size(takes[0] == any_size ? open.height : takes[0], takes[1] == any_size ? open.width : takes[1]);
  if (asked && *asked != size) detail::fail("the image size is ", *asked, ", but the base takes ", size);
  // Its own crops and resizings would lead to another size.
  std::erase_if(input.preprocessing,
                [](const Transform& step) { return step.rule().effect() == TransformRule::Effect::geometry; });
  input.resizing = PictureResizing{.size = size, .antialias = true};
  return {size, input};
}

/// Bytes, or floats that nobody has scaled.
bool has_raw_pixels(const Dataset& pictures) {
  const Tensor x = pictures.get(0).x;
  return !is_floating(x.dtype()) || (min(x).item() >= 0 && max(x).item() > 1);
}

void check_recipe(const FineTuneOptions& options) {
  if (options.epochs < 1) detail::fail("epochs must be at least 1, but is ", options.epochs);
  if (options.batch_size.value_or(1) < 1) detail::fail("the batch size must be at least 1");
  if (options.learning_rate) detail::checked_positive("the learning rate", *options.learning_rate);
}

Optimizer optimizer_for(double rate, std::int64_t steps) {
  const std::int64_t warm_up = steps / 10;
  return Adam({.learning_rate = CosineDecay(rate / 10, steps - warm_up,
                                            {.alpha = 0.01, .warmup_target = rate, .warmup_steps = warm_up})});
}

}  // namespace

FineTuning prepare_fine_tuning(const Base& base, const Dataset& pictures, const FineTuneOptions& options) {
  check_recipe(options);
  const Labelling labelling = labelling_of(pictures);
  const auto to_learn = [&](const Dataset& all) {
    return options.validation_split == 0 ? all : all.split(options.validation_split).first;
  };
  const std::int64_t count = to_learn(pictures).size();
  const Model source = base_model(base, pictures, options);
  auto [size, input] = input_for(source, pictures, options.image_size);
  const Shape first = pictures.get(0).x.shape();
  const std::int64_t channels = first.rank() == 2 ? 1 : first[2];
  if (const std::int64_t taken = picture_shape(source)[2]; channels != taken && (channels != 1 || taken != 3)) {
    detail::fail("the base takes pictures of ", taken, " channels, but these have ", channels);
  }

  const Symbolic image = Input({size.height, size.width, channels});
  Model reader(image, Identity()(image), {.name = source.name()});
  reader.set_signature({.inputs = {input}});
  const Dataset data = detail::cached_if_small(detail::matched_to(reader, pictures, detail::Purpose::predict));
  const bool must_guess = !knows_its_range(source) && has_raw_pixels(data);
  const Scaling scaling = must_guess ? likeliest_scaling(source, to_learn(data), labelling) : Scaling::none;
  input.takes_pixels = input.takes_pixels || must_guess;
  Model features(image, features_of(source, image, scaling), {.name = source.name()});
  features.set_signature({.inputs = {input}});
  const NewHead head = train_head(features, to_learn(data), labelling, options.augment);

  // As layers, the augmentation runs on the device, and a saved run goes on with it.
  Symbolic x = head.may_mirror ? RandomFlip("horizontal")(image) : image;
  if (options.augment) x = RandomTranslation(0.1, 0.1)(x);
  Dense scores(labelling.classes, {.activation = "softmax"});
  Model model(image, scores(features_of(source, x, scaling)), {.name = source.name()});
  scores.set_weights(head.weights);
  // A file cannot be unfrozen beforehand, as a model in the program can.
  choose_what_trains(model, std::holds_alternative<std::string>(base));
  model.set_signature({.inputs = {input}, .class_names = data.class_names()});

  const std::int64_t usual_batch = count < 10000 ? 32 : 64;
  const std::int64_t batch_size = options.batch_size.value_or(count < 1000 ? 16 : usual_batch);
  const std::int64_t steps = std::min<std::int64_t>(options.epochs, 1 << 20) * (((count - 1) / batch_size) + 1);
  const PublishedNet* net = find_net(source.name());
  // Adam's first steps blur the features, and a short run has no time to make up for that.
  const double rate =
      (net != nullptr ? net->learning_rate : usual_learning_rate) * std::min(static_cast<double>(steps) / 120, 1.0);
  model.compile({.optimizer = optimizer_for(options.learning_rate.value_or(rate), steps),
                 .loss = labelling.is_one_hot ? "categorical_crossentropy" : "sparse_categorical_crossentropy",
                 .metrics = {"accuracy"}});
  return {model,
          data,
          {.batch_size = batch_size,
           .epochs = options.epochs,
           .verbose = options.verbose,
           .validation_split = options.validation_split}};
}

Model fine_tune(const Base& base, const Dataset& pictures, const FineTuneOptions& options) {
  FineTuning run = prepare_fine_tuning(base, pictures, options);
  run.model.fit(run.data, run.fit);
  return run.model;
}

}  // namespace oribi::applications
