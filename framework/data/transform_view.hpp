// Transforms as views: which tensors of a sample each one acts on.
#pragma once

#include <cstddef>
#include <cstdint>

#include "views.hpp"

namespace oribi::detail {

struct TransformStep {
  Transform transform;
  std::size_t input = 0;
  std::uint64_t position = 0;  ///< Among the data set's transforms, which gives each a random stream of its own.
  bool moves_masks = false;    ///< The targets lie on this input.
  bool is_resizing = false;    ///< It is the signature's `resizing`, and not a part of its `preprocessing`.
};

ViewPtr transform_view(ViewPtr parent, TransformStep step);
/// Null for a view of another kind.
const TransformStep* step_of(const View& view);

/// Puts the step at the end of the chain, and in the signature if it also acts outside training.
void add_step(DatasetImpl& data, const TransformStep& step);
Transform resizing_transform(const PictureResizing& resizing);

inline bool moves_pixels(const Transform& transform) {
  return transform.rule().effect() == TransformRule::Effect::geometry;
}

}  // namespace oribi::detail
