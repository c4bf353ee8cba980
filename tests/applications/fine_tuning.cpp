#include <filesystem>
#include <oribi/oribi.hpp>

#include "oribi/detail/mapped.hpp"
#include "support/testing.hpp"

namespace oribi::testing {
namespace {

using applications::FineTuning;
using applications::prepare_fine_tuning;

constexpr std::int64_t picture_count = 48;

/// Noise, over which class i is brighter by `patterns[i]`.
Dataset pictures_of(const Tensor& patterns) {
  const std::int64_t classes = patterns.shape()[0];
  std::vector<std::int32_t> numbers(picture_count);
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = static_cast<std::int32_t>(i % classes);
  const Tensor labels({picture_count}, numbers);
  const Tensor noise = Random(classes).uniform_tensor({picture_count, 8, 8, patterns.shape()[-1]}, 0, 60);
  return Dataset(cast(noise + 150 * take(patterns, labels), DType::uint8), labels);
}

Dataset colours() {
  return pictures_of(reshape(one_hot(arange(3), 3), {3, 1, 1, 3})).with_class_names({"r", "g", "b"});
}

Model small_base() {
  set_random_seed(0);
  return Sequential{Input({8, 8, 3}),
                    RandomFlip(),
                    Rescaling(1 / 255.0),
                    Conv2D(6, 3, {.name = "conv"}),
                    BatchNormalization({.name = "norm"}),
                    ReLU({.name = "map"}),
                    Flatten(),
                    Dropout(0.5),
                    Dense(7, {.name = "old_head"}),
                    Softmax()};
}

std::vector<std::string> types_in(const Model& model) {
  return detail::mapped(model.layers(), [](const AnyLayer& layer) { return layer->type(); });
}

using Types = std::vector<std::string>;

TEST_CASE("the recipe trains a new head first, and then all but batch normalization") {
  Model base = small_base();
  const std::vector<Tensor> before = base.get_weights();
  FineTuning run = prepare_fine_tuning(base, colours(), {.epochs = 2, .verbose = 0});
  CHECK(types_in(run.model) == Types{"RandomFlip", "RandomTranslation", "Rescaling", "Conv2D", "BatchNormalization",
                                     "ReLU", "Flatten", "Dense"});
  CHECK(same_bits(base.get_weights(), before));
  CHECK(run.model.class_names() == Types{"r", "g", "b"});
  CHECK(run.model.evaluate(colours())["accuracy"] == 1);

  run.model.fit(run.data, run.fit);
  CHECK(run.model.optimizer().iterations() == 6);
  CHECK(run.model.evaluate(colours())["accuracy"] == 1);
  CHECK_FALSE(same_bits(run.model.get_layer("conv")->get_weights()[0], before[0]));
  CHECK(same_bits(run.model.get_layer("norm")->get_weights(), {before.begin() + 2, before.begin() + 6}));

  const Symbolic cut = run.model.get_layer("map")->output();
  const Tensor x = colours().tensors().x;
  check_close(Model(cut, run.model.output()).predict(Model(run.model.input(), cut).predict(x)), run.model.predict(x));
}

TEST_CASE("a base that the program has frozen stays so, and a file's does not") {
  Model base = small_base();
  base.set_trainable(false);
  const TemporaryFolder folder;
  const std::string file = folder / "base.safetensors";
  base.save(file);
  CHECK(prepare_fine_tuning(base, colours(), {.verbose = 0}).model.trainable_weights().size() == 2);
  CHECK(prepare_fine_tuning(file, colours(), {.verbose = 0}).model.trainable_weights().size() == 4);
}

TEST_CASE("pictures are not mirrored if that changes their class") {
  const Tensor sides = reshape(Tensor({2, 8}, {1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1}), {2, 1, 8, 1});
  const Model model = prepare_fine_tuning(small_base(), pictures_of(sides)).model;
  CHECK(types_in(model).front() == "RandomTranslation");
  CHECK(model.input_shape() == Shape{any_size, 8, 8, 1});
  CHECK(types_in(prepare_fine_tuning(small_base(), colours(), {.augment = false}).model).front() == "Rescaling");
}

TEST_CASE("the head does not see the pictures that are held out") {
  Sample all = colours().tensors();
  const FineTuning plain = prepare_fine_tuning(small_base(), Dataset(all.x, all.y), {.validation_split = 0.25});
  all.y = concatenate({all.y.rows(0, 36), zeros({12}, DType::int32)});
  const FineTuning changed = prepare_fine_tuning(small_base(), Dataset(all.x, all.y), {.validation_split = 0.25});
  CHECK(same_bits(plain.model.get_weights(), changed.model.get_weights()));
  CHECK(plain.fit.validation_split == 0.25);
}

TEST_CASE("any model for pictures is a base") {
  const auto tail_for = [](Model base) {
    base.set_signature({.inputs = {{}}});
    const Model model = prepare_fine_tuning(base, colours(), {.augment = false}).model;
    CHECK(model.evaluate(colours())["accuracy"] == 1);
    return types_in(model);
  };
  const Symbolic open = Input({any_size, any_size, 3});
  CHECK(tail_for(Sequential{open, Conv2D(4, 1)}) == Types{"Conv2D", "GlobalAveragePooling2D", "Dense"});
  CHECK(tail_for(Sequential{open, Conv2D(4, 1), Conv2D(9, 1), GlobalAveragePooling2D(), Softmax()}) ==
        Types{"Conv2D", "GlobalAveragePooling2D", "Dense"});
  CHECK(tail_for(Sequential{Input({8, 8, 3}), Flatten(), Sequential{Dense(5), Dense(2)}}) ==
        Types{"Flatten", "Dense", "Dense"});
  CHECK(tail_for(Sequential{Input({3, 6, 6}), Flatten(), Dense(2)}) == Types{"Permute", "Flatten", "Dense"});

  Model scaled = Sequential{Input({6, 6, 3}), Flatten(), Dense(2)};
  scaled.set_signature({.inputs = {{.preprocessing = {augment::rescale(0.01)}}}});
  const TemporaryFolder folder;
  scaled.save(folder / "base.safetensors");
  const Sample all = colours().tensors();
  const Model model = applications::fine_tune(folder / "base.safetensors", Dataset(all.x, one_hot(all.y, 3)),
                                              {.epochs = 1, .verbose = 0});
  CHECK(model.preprocessing().size() == 1);
  CHECK(same_bits(argmax(model.predict(all.x)), all.y));
}

TEST_CASE("a base that does not say what range it takes gets the one in which it sees something") {
  // It lets through only values from 0.25 to 0.42. The bright channel has many only on the scale from -1 to 1.
  Model base = Sequential{Input({8, 8, 3}), Conv2D(6, 1, {.activation = "relu"}), Conv2D(3, 1, {.activation = "relu"})};
  const Tensor same = one_hot(arange(3), 3);
  base.set_weights({reshape(concatenate({same, same}, 1), {1, 1, 3, 6}),
                    Tensor({6}, {-0.25, -0.25, -0.25, -0.4, -0.4, -0.4}),
                    reshape(concatenate({same, -9 * same}), {1, 1, 6, 3}), zeros({3})});
  const Notices notices;
  const Model model = prepare_fine_tuning(base, colours()).model;
  CHECK(notices.text().find("from -1 to 1") != std::string::npos);
  CHECK(model.evaluate(colours())["accuracy"] == 1);
  CHECK(model.signature().inputs[0].takes_pixels);
}

TEST_CASE("the size suits the base and the files, whatever size the folder is read in") {
  const TemporaryFolder folder;
  for (const std::string name : {"a", "b"}) {
    std::filesystem::create_directory(folder.path() / name);
    save_png(folder / (name + "/1.png"), full({10, 16, 3}, name[0], DType::uint8));
  }
  const Dataset pictures = datasets::image_folder(folder.text());
  Model base = Sequential{Input({any_size, any_size, 3}), Conv2D(2, 1)};
  CHECK(prepare_fine_tuning(base, pictures).model.input_shape() == Shape{any_size, 96, 96, 3});
  base.set_signature({.inputs = {{.resizing = PictureResizing{40}}}});
  FineTuning run = prepare_fine_tuning(base, pictures);
  CHECK(run.data.get(0).x.shape() == Shape{40, 40, 3});
  CHECK(run.model.fit(pictures, {.verbose = 0}).epochs.size() == 1);
}

TEST_CASE("the recipe names what it cannot use") {
  const Sample all = colours().tensors();
  const auto refuses = [](const applications::Base& base, const Dataset& data, const std::string& cause,
                          const applications::FineTuneOptions& options = {}) {
    check_error([&] { prepare_fine_tuning(base, data, options); }, {cause});
  };
  refuses("resnet19", colours(), "resnet18");
  refuses(Sequential{Input({4}), Dense(1)}, colours(), "takes one picture");
  refuses(Sequential{Input({8, 8, 1}), Flatten()}, colours(), "1 channels");
  refuses(small_base(), Dataset(all.x), "and its class");
  refuses(small_base(), Dataset(all.x, all.y * 0), "two or more");
  refuses(small_base(), Dataset(all.x, all.y / 2), "0.5");
  refuses(small_base(), Dataset(all.x, ones({picture_count, 2})), "one class");
  refuses(small_base(), Dataset(all.x * 0, all.y), "same features");
  refuses(small_base(), colours(), "takes 8x8", {.image_size = 16});
  refuses(small_base(), colours(), "epochs", {.epochs = 0});
}

}  // namespace
}  // namespace oribi::testing
