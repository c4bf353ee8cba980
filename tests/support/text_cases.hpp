// What real Keras made of text, as tests/fixtures/text/generate.py recorded it.
#pragma once

#include "oribi/config.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/layers.hpp"
#include "support/json_lists.hpp"
#include "support/testing.hpp"

namespace oribi::testing {

inline const Config& recorded_text() {
  static const Config recorded = Config::parse(detail::read_file(fixture("text/keras.json")));
  return recorded;
}

inline Tensor recorded_texts() { return strings(strings_in(recorded_text()["texts"])); }

/// The layer of one of the "cases", with its vocabulary.
inline TextVectorization vectorizer_of(const Config& one) {
  TextVectorization layer = TextVectorization::from_config(one["options"]);
  if (!one["options"].has("vocabulary")) layer.adapt(strings(strings_in(recorded_text()["corpus"])));
  return layer;
}

}  // namespace oribi::testing
