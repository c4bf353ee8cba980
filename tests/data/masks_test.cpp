// What `augment` does to masks and to further inputs.
#include <set>

#include "data/helpers.hpp"
#include "oribi/oribi.hpp"

namespace oribi::testing {
namespace {

/// (4, 12, 12, 1) of the classes 0, 3, 6 and 9, in blocks of 2x2.
Tensor block_masks() {
  return cast(UpSampling2D(2)(floor(Random(3).uniform_tensor({4, 6, 6, 1}, 0, 4)) * 3).to(Device()), DType::uint8);
}

TEST_CASE("masks and their weights move with their pictures") {
  using namespace augment;
  const Tensor masks = block_masks();
  const Dataset data({masks, masks}, {squeeze(masks, -1), masks}, squeeze(masks, -1));
  for (const Transform& move : {flip("horizontal_and_vertical"), shift(5), crop(7), center_crop(5), resize(6)}) {
    INFO(move.rule().name());
    bool has_moved = false;
    for (const Sample& sample : data.augment({move}).batch(4).epoch(1, {.shuffle = false, .seed = 2})) {
      for (const Tensor& other : {sample.more_x[0], sample.y, sample.more_y[0], sample.weight}) {
        CHECK(other.values() == sample.x.values());
      }
      has_moved = sample.x.values() != masks.values();
    }
    CHECK(has_moved);
  }
}

TEST_CASE("a mask's classes are never blended, toned or filled with the picture's value") {
  using namespace augment;
  const Tensor masks = block_masks();
  const Dataset data(cast(masks, DType::float32), masks);
  const FillOptions white{.fill_mode = "constant", .fill_value = 255};
  const ReadContext training{.training = true, .seed = 4};
  for (const Transform& move :
       {rotate(40, white), zoom(0.4, white), translate(0.3, white), shear(30, white), downsample(5)}) {
    INFO(move.rule().name());
    const Sample sample = data.augment({move}).get(1, training);
    const std::vector<double> classes = sample.y.values();
    const std::vector<double> tones = sample.x.values();
    REQUIRE(classes.size() == tones.size());
    CHECK(classes != masks[1].values());
    for (std::size_t i = 0; i < classes.size(); ++i) {
      CHECK(std::set{0.0, 3.0, 6.0, 9.0}.contains(classes[i]));
      // Where all four neighbours agree, so does the nearest.
      if (move.rule().is_random() && (tones[i] == 0 || tones[i] == 9)) CHECK(classes[i] == tones[i]);
    }
  }
  CHECK(same_bits(data.augment({brightness(0.5), cutout(4), standardize()}).get(1, training).y, masks[1]));
}

TEST_CASE("a target on another grid moves in proportion, and one that lies on none is refused") {
  const Tensor fine = block_masks();
  const Tensor coarse = cast(MaxPooling2D(2)(fine).to(Device()), DType::uint8);
  const ReadContext training{.training = true, .seed = 1};
  const Dataset enlarging = Dataset(coarse, fine).augment({augment::shift(2), augment::flip(), augment::crop(4)});
  for (std::int64_t i = 0; i < 4; ++i) {
    const Sample sample = enlarging.get(i, training);
    CHECK(UpSampling2D(2)(expand_dims(sample.x, 0)).values() == sample.y.values());
  }
  CHECK(same_bits(Dataset(fine, coarse).augment({augment::resize(6)}).tensors().y, coarse));
  check_error([&] { Dataset(fine, zeros({4, 6, 8, 1})).augment({augment::flip()}).get(0, training); },
              {"flip", "(6, 8, 1)"});
  const Tensor corners = Random(1).uniform_tensor({4, 4, 4}, 0, 1);
  CHECK(same_bits(Dataset(fine, corners).augment({augment::shift(3)}).get(0, training).y, corners[0]));
}

TEST_CASE("each picture input gets statistics of its own, which the model keeps") {
  const Tensor left({2, 1, 1, 1}, {10, 30});
  const Tensor right({2, 1, 1, 1}, {300, 100});
  const Tensor ages({2, 1}, {5, 7});
  const Dataset train = Dataset({left, ages, right}, zeros({2, 3})).augment({augment::flip(), augment::standardize()});
  const Symbolic a = Input({1, 1, 1});
  const Symbolic age = Input({1});
  const Symbolic b = Input({1, 1, 1});
  Model model({a, age, b}, Concatenate()({Flatten()(a), age, Flatten()(b)}));
  model.compile({.loss = "mse"});
  model.fit(train, {.verbose = 0});
  const TemporaryFolder folder;
  model.save(folder / "m");
  check_values(load_model(folder / "m").predict({left, ages, right}), {-1, 5, 1, 1, 7, -1});
  check_values(model.predict(train.tensors().inputs()), {-1, 5, 1, 1, 7, -1});
}

}  // namespace
}  // namespace oribi::testing
