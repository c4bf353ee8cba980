// Transforms for `Dataset::augment`. They take images of shape (height, width, channels) or (height, width), and keep
// their type unless they say otherwise. Those that move pixels move masks too, by the nearest cell.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <string>

#include "oribi/export.h"
#include "oribi/shape.hpp"
#include "oribi/transform.hpp"

namespace oribi::augment {

/// What appears where a picture has moved away.
struct FillOptions {
  std::string fill_mode = "nearest";  ///< Repeat the edge; or "reflect", "wrap" or "constant".
  double fill_value = 0;              ///< For "constant".
};

/// The values of black and white. A value outside them is an error.
struct ValueRange {
  double low = 0;
  double high = 255;
};

// Random transforms. They act in training only, and draw uniformly for each sample and epoch.

/// Moves by whole pixels, from -pixels to pixels inclusive along each axis.
ORIBI_API Transform shift(Size2D pixels, const FillOptions& options = {});
/// For a fraction of the size, use `translate`.
Transform shift(std::floating_point auto fraction, const FillOptions& options = {}) = delete;
/// Moves by up to this fraction of the height and the width, between pixels too.
ORIBI_API Transform translate(double fraction, const FillOptions& options = {});
/// Mirrors half of the time: "horizontal", "vertical" or "horizontal_and_vertical".
ORIBI_API Transform flip(const std::string& mode = "horizontal");
/// Turns about the centre by up to this angle, either way.
ORIBI_API Transform rotate(double degrees, const FillOptions& options = {});
/// Shows from 1 - fraction to 1 + fraction times as much of the picture along both axes.
ORIBI_API Transform zoom(double fraction, const FillOptions& options = {});
/// Slants vertical lines by up to this angle, either way.
ORIBI_API Transform shear(double degrees, const FillOptions& options = {});
/// Adds or subtracts up to `factor` times the range, and clips to it.
ORIBI_API Transform brightness(double factor, const ValueRange& range = {});
/// Scales each channel's distance from its mean by 1 - factor to 1 + factor, and clips to the range.
ORIBI_API Transform contrast(double factor, const ValueRange& range = {});
/// Fills a box, centred on any pixel and cut at the edges.
ORIBI_API Transform cutout(Size2D size, double fill_value = 0);
/// The user's own. It gets a copy that it may change, runs on several threads at once, and should draw from `random`.
/// It leaves masks as they are; to move them too, derive from TransformRule.
ORIBI_API Transform random_function(std::function<Tensor(const Tensor& x, Random& random)> function);

// Preprocessing. It also acts on validation data and in `predict`, and is saved with the model.

/// Cuts anywhere in training, and from the centre otherwise.
ORIBI_API Transform crop(Size2D size);
ORIBI_API Transform center_crop(Size2D size);

struct ResizeOptions {
  std::string interpolation = "bilinear";  ///< Or "nearest".
  bool crop_to_aspect_ratio = false;       ///< Cut the middle out, where resizing would stretch.
  bool antialias = false;                  ///< Average over all the pixels that shrink into one.
};
ORIBI_API Transform resize(Size2D size, const ResizeOptions& options = {});
/// Divides the height and the width by `factor`, rounding up, with antialiasing.
ORIBI_API Transform downsample(std::int64_t factor);

/// Multiplies an input of any shape, giving float32 unless it is float64.
ORIBI_API Transform rescale(double scale);
/// Subtracts the mean, giving float32; the input may have any shape. `per` is "channel" (the last axis; an image of
/// rank 2 is one channel) or "element", both fitted to the data set, or "sample" for each sample's own mean.
ORIBI_API Transform center(const std::string& per = "channel");
/// Also divides by the standard deviation, where that is not 0.
ORIBI_API Transform standardize(const std::string& per = "channel");

struct WhiteningOptions {
  double epsilon = 0.1;              ///< Added to each eigenvalue, as a fraction of their mean.
  std::int64_t max_samples = 10000;  ///< Fit to at most this many, always the same ones.
};
/// Subtracts the mean and decorrelates the elements, at most 8192 of them, giving float32.
ORIBI_API Transform zca_whiten(const WhiteningOptions& options = {});

/// Flattens each channel's histogram, as Pillow's ImageOps.equalize does. Values are from 0 to 255.
ORIBI_API Transform equalize();
/// Denoises with each channel's median over a square of this odd size, up to 15. Edges are reflected.
ORIBI_API Transform median_filter(std::int64_t size = 3);
/// Denoises with a Gaussian of this standard deviation, in pixels. Edges are reflected.
ORIBI_API Transform gaussian_filter(double sigma);

/// The user's own, which gets a copy that it may change. A model file holds only its name: a program that loads the
/// model makes this same call first.
ORIBI_API Transform preprocessing_function(const std::string& name, std::function<Tensor(const Tensor& x)> function);

}  // namespace oribi::augment
