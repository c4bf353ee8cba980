#include "parts/convnet.hpp"

#include <algorithm>

#include "oribi/layers.hpp"

namespace oribi::cli {

// It has no batch normalization, whose moving statistics are still wrong after the few steps that a small folder gives.
Model small_convnet(Size2D size, std::int64_t classes) {
  constexpr std::int64_t most_cells = 25;
  constexpr std::int64_t most_filters = 128;
  Sequential model({Input({size.height, size.width, 3}), Rescaling(1 / 127.5, {.offset = -1})}, {.name = "classifier"});
  std::int64_t filters = 32;
  do {
    const Size2D pool{std::min<std::int64_t>(size.height, 2), std::min<std::int64_t>(size.width, 2)};
    model.add(Conv2D(filters, 3, {.padding = "same", .activation = "relu"}));
    model.add(MaxPooling2D(pool));
    size = {size.height / pool.height, size.width / pool.width};
    filters = std::min(2 * filters, most_filters);
  } while (size.height * size.width > most_cells);
  model.add(Flatten());
  model.add(Dropout(0.25));
  model.add(Dense(std::clamp<std::int64_t>(4 * classes, 128, 512), {.activation = "relu"}));
  model.add(Dropout(0.25));
  model.add(Dense(classes, {.activation = "softmax"}));
  model.compile({.optimizer = "adam", .loss = "sparse_categorical_crossentropy", .metrics = {"accuracy"}});
  return model;
}

}  // namespace oribi::cli
