// The built-in layers. After a change here, build the target `generate_layers`.
#include "table.hpp"

#include "kinds.hpp"

namespace oribi::table {
namespace {

/// `options`, and those of a layer that has these kernels, a bias and an activation.
std::vector<Option> with_kernels(std::vector<Option> options, const std::vector<std::string>& kernels = {"kernel"}) {
  options.push_back({"activation", activation_name, "linear", "The name of a function for the result."});
  options.push_back({"use_bias", flag, true, "Whether to learn a bias."});
  for (const std::string& kernel : kernels) options.push_back(initializer(kernel, "glorot_uniform"));
  options.push_back(initializer("bias", "zeros"));
  for (const std::string& kernel : kernels) options.push_back(regularizer(kernel));
  options.push_back(regularizer("bias"));
  options.push_back({"activity_regularizer", written_as("", {"Regularizer", ""}), none, "A penalty on the output."});
  for (const std::string& kernel : kernels) options.push_back(constraint(kernel));
  options.push_back(constraint("bias"));
  return options;
}

std::vector<Declaration> kernel_layers() {
  const Option filters{"filters", count, required, "The number of output channels."};
  const Option groups{"groups", count, 1, "Each group of filters sees only its own share of the channels."};
  const Option depth_multiplier{"depth_multiplier", count, 1, "The number of filters for each channel."};
  const Option causal_padding{"padding", choice({"valid", "same", "causal"}), "valid",
                              "With `\"causal\"`, no output depends on a later step."};
  const Option output_padding{"output_padding", or_none({"Size2D", "Size"}), none,
                              "Cells to add at the bottom and right; less than the strides."};
  const Option output_steps{"output_padding",
                            written_as("$ ? Config::array({*$}) : Config()", or_none({"std::int64_t", "Size"})), none,
                            "Steps to add at the end; less than the strides."};
  return {
      {.name = "Dense",
       .meaning = "`activation(x * kernel + bias)`, over the last axis.",
       .arguments = {{"units", count, required, "The length of the output's last axis."}},
       .options = with_kernels({}),
       .positional = 1,
       .weights = {{"kernel", "inputs, units"}, {"bias"}},
       .mask = keeps},
      {.name = "Conv1D",
       .meaning = "A convolution over sequences.",
       .arguments = {filters, kernel_size(size_1d)},
       .options = with_kernels({strides(size_1d), causal_padding, dilation_rate(size_1d), groups}),
       .positional = 2,
       .weights = {{"kernel", "size, channels / groups, filters"}, {"bias"}},
       .prepares = true,
       .streams = true},
      {.name = "Conv2D",
       .meaning = "A convolution over images.",
       .arguments = {filters, kernel_size(size_2d)},
       .options = with_kernels({strides(size_2d), padding, dilation_rate(size_2d), groups}),
       .positional = 2,
       .weights = {{"kernel", "height, width, channels / groups, filters"}, {"bias"}},
       .prepares = true},
      {.name = "Conv3D",
       .meaning = "A convolution over volumes.",
       .arguments = {filters, kernel_size(size_3d)},
       .options = with_kernels({strides(size_3d), padding, dilation_rate(size_3d), groups}),
       .positional = 2,
       .weights = {{"kernel", "depth, height, width, channels / groups, filters"}, {"bias"}}},
      {.name = "Conv1DTranspose",
       .meaning = "The transpose of a convolution over sequences.",
       .arguments = {filters, kernel_size(size_1d)},
       .options = with_kernels({strides(size_1d), padding, output_steps, dilation_rate(size_1d)}),
       .positional = 2,
       .weights = {{"kernel", "size, filters, channels"}, {"bias"}},
       .prepares = true},
      {.name = "Conv2DTranspose",
       .meaning = "The transpose of a convolution. With the padding `\"same\"`, it multiplies the size by the strides.",
       .arguments = {filters, kernel_size(size_2d)},
       .options = with_kernels({strides(size_2d), padding, output_padding, dilation_rate(size_2d)}),
       .positional = 2,
       .weights = {{"kernel", "height, width, filters, channels"}, {"bias"}},
       .prepares = true},
      {.name = "DepthwiseConv1D",
       .meaning = "Convolves each channel of a sequence by itself.",
       .arguments = {kernel_size(size_1d)},
       .options = with_kernels({strides(size_1d), padding, depth_multiplier, dilation_rate(size_1d)}, {"depthwise"}),
       .positional = 2,
       .weights = {{"kernel", "size, channels, multiplier"}, {"bias"}}},
      {.name = "DepthwiseConv2D",
       .meaning = "Convolves each channel by itself.",
       .arguments = {kernel_size(size_2d)},
       .options = with_kernels({strides(size_2d), padding, depth_multiplier, dilation_rate(size_2d)}, {"depthwise"}),
       .positional = 2,
       .weights = {{"kernel", "height, width, channels, multiplier"}, {"bias"}}},
      {.name = "SeparableConv1D",
       .meaning = "A depthwise convolution over sequences, then a product that mixes the channels.",
       .arguments = {filters, kernel_size(size_1d)},
       .options = with_kernels({strides(size_1d), padding, dilation_rate(size_1d), depth_multiplier},
                               {"depthwise", "pointwise"}),
       .positional = 2,
       .weights = {{"depthwise_kernel", "size, channels, multiplier"},
                   {"pointwise_kernel", "1, channels * multiplier, filters"},
                   {"bias"}}},
      {.name = "SeparableConv2D",
       .meaning = "A depthwise convolution, then a 1x1 convolution that mixes the channels.",
       .arguments = {filters, kernel_size(size_2d)},
       .options = with_kernels({strides(size_2d), padding, dilation_rate(size_2d), depth_multiplier},
                               {"depthwise", "pointwise"}),
       .positional = 2,
       .weights = {{"depthwise_kernel", "height, width, channels, multiplier"},
                   {"pointwise_kernel", "1, 1, channels * multiplier, filters"},
                   {"bias"}}},
      {.name = "Embedding",
       .meaning = "Turns each whole number from 0 to `input_dim - 1` into a learned vector. A fraction is cut off, as "
                  "in Keras. A number outside that range is an error in a model's data; one that a recorded model "
                  "computes for itself gives NaN.",
       .arguments = {{"input_dim", count, required, "The number of vectors."},
                     {"output_dim", count, required, "The length of each vector."}},
       .options = {initializer("embeddings", "random_uniform"),
                   regularizer("embeddings"),
                   constraint("embeddings"),
                   {"mask_zero", flag, false, "Whether the number 0 is padding, which later layers skip."}},
       .weights = {{"embeddings", "input_dim, output_dim"}},
       .prepares = true,
       .mask = makes},
      {.name = "EinsumDense",
       .meaning = "`activation(einsum(equation, x, kernel) + bias)`.",
       .arguments = {{"equation", Kind{"std::string", "str"}, required,
                      R"(Such as `"abc,cde->abde"` or `"...x,xy->...y"`.)"},
                     {"output_shape", lengths, required,
                      "Without the batch and the axes of `...`. A length that the input gives may be left open."}},
       .options = {{"activation", activation_name, "linear", "The name of a function for the result."},
                   {"bias_axes", or_none({"std::string", "str"}), none,
                    "The output's letters that a bias spans, if any."},
                   initializer("kernel", "glorot_uniform"),
                   initializer("bias", "zeros"),
                   regularizer("kernel"),
                   regularizer("bias"),
                   constraint("kernel"),
                   constraint("bias")},
       .positional = 2,
       .weights = {{"kernel"}, {"bias"}}},
  };
}

Declaration pooling(const char* name, const Kind& size, const char* meaning) {
  Kind step = or_none(size);
  step.write.replace(step.write.find('$'), 1, "$.value_or(pool_size_)");
  return {.name = name,
          .meaning = meaning,
          .arguments = {{"pool_size", size, 2, "The size of a window."}},
          .options = {{"strides", step, none, "The step between windows; by default their size."}, padding},
          .positional = 2,
          .options_struct = std::string(name).substr(std::string(name).find("Pooling")) + "Options"};
}

Declaration global_pooling(const char* name, const char* meaning, const char* mask = drops) {
  return {.name = name,
          .meaning = meaning,
          .options = {{"keepdims", flag, false, "Whether to keep the pooled axes, with length 1."}},
          .mask = mask,
          .options_struct = "GlobalPoolingOptions"};
}

std::vector<Declaration> pooling_layers() {
  return {
      pooling("MaxPooling1D", size_1d, "The maximum of each window of a sequence."),
      pooling("MaxPooling2D", size_2d, "The maximum of each window of an image."),
      pooling("MaxPooling3D", size_3d, "The maximum of each window of a volume."),
      pooling("AveragePooling1D", size_1d, "The mean of each window of a sequence. Padded cells do not count."),
      pooling("AveragePooling2D", size_2d, "The mean of each window of an image. Padded cells do not count."),
      pooling("AveragePooling3D", size_3d, "The mean of each window of a volume. Padded cells do not count."),
      global_pooling("GlobalMaxPooling1D", "The maximum of each channel over the whole sequence."),
      global_pooling("GlobalMaxPooling2D", "The maximum of each channel over the whole image."),
      global_pooling("GlobalMaxPooling3D", "The maximum of each channel over the whole volume."),
      global_pooling("GlobalAveragePooling1D", "The mean of each channel over the whole sequence.", uses),
      global_pooling("GlobalAveragePooling2D", "The mean of each channel over the whole image."),
      global_pooling("GlobalAveragePooling3D", "The mean of each channel over the whole volume."),
  };
}

std::vector<Declaration> shape_layers() {
  const Option height{"height", length, required, "That of the output."};
  const Option width{"width", length, required, "That of the output."};
  const char* const by_interpolation = "How to find values between pixels.";
  return {
      {.name = "Identity", .meaning = "Passes its input on.", .mask = keeps},
      {.name = "Flatten", .meaning = "Makes each sample one row, which runs through the last axis first."},
      {.name = "Reshape",
       .meaning = "Gives each sample another shape. Its values run through the last axis first.",
       .arguments = {{"target_shape", written_as("detail::list_config($)", {"Shape", "Sequence[int]"}), required,
                      "That of one sample. One length may be -1, for the rest."}},
       .prepares = true},
      {.name = "Permute",
       .meaning = "Reorders the axes of each sample.",
       .arguments = {{"dims", written_as("detail::list_config($)", {"std::vector<int>", "Sequence[int]"}), required,
                      "The new order of a sample's axes, which count from 1."}},
       .prepares = true},
      {.name = "RepeatVector",
       .meaning = "Makes a sequence of each vector.",
       .arguments = {{"n", length, required, "The number of steps."}}},
      {.name = "ZeroPadding1D",
       .meaning = "Adds zeros at the ends of a sequence.",
       .arguments = {{"padding", margin, 1, "The cells to add."}}},
      {.name = "ZeroPadding2D",
       .meaning = "Adds zeros around an image.",
       .arguments = {{"padding", margins, 1, "The cells to add."}}},
      {.name = "Cropping1D",
       .meaning = "Cuts off the ends of a sequence.",
       .arguments = {{"cropping", margin, 1, "The cells to remove."}}},
      {.name = "Cropping2D",
       .meaning = "Cuts off the edges of an image.",
       .arguments = {{"cropping", margins, 0, "The cells to remove."}}},
      {.name = "UpSampling1D",
       .meaning = "Repeats each step.",
       .arguments = {{"size", length, 2, "How many times as long the output is."}},
       .r_name = "upsampling_1d"},
      {.name = "UpSampling2D",
       .meaning = "Enlarges an image by whole factors.",
       .arguments = {{"size", size_2d, 2, "How many times as large the output is."}},
       .options = {{"interpolation", interpolation, "nearest", by_interpolation}},
       .r_name = "upsampling_2d"},
      {.name = "Resizing",
       .meaning = "Brings images to one size.",
       .arguments = {height, width},
       .options = {{"interpolation", interpolation, "bilinear", by_interpolation},
                   {"crop_to_aspect_ratio", flag, false, "Whether to cut out the middle, where it would stretch."},
                   {"pad_to_aspect_ratio", flag, false, "Whether to pad instead."},
                   {"fill_value", number, 0, "That of the padding."},
                   {"antialias", flag, false, "Whether to average over all the pixels that shrink into one."}},
       .positional = 1,
       .fixed = {{"fill_mode", "constant"}},
       .prepares = true},
      {.name = "CenterCrop",
       .meaning = "The middle of each image. One that is too small is cropped to that aspect ratio and enlarged.",
       .arguments = {height, width}},
  };
}

std::vector<Declaration> merging_layers() {
  const auto merging = [](const char* name, const char* meaning) {
    return Declaration{
        .name = name, .meaning = meaning, .takes_list = true, .mask = uses, .call_arguments = {"keras2_masks"}};
  };
  return {
      merging("Add", "The sum of its inputs."),
      merging("Subtract", "The first of exactly two inputs, less the second."),
      merging("Multiply", "The product of its inputs."),
      merging("Average", "The mean of its inputs."),
      merging("Maximum", "The largest of its inputs, value by value."),
      merging("Minimum", "The least of its inputs, value by value."),
      {.name = "Concatenate",
       .meaning = "Joins its inputs along an axis.",
       .options = {{"axis", one_axis, -1, "Any but that of the batch."}},
       .takes_list = true,
       .mask = uses,
       .call_arguments = {"keras2_masks"}},
      {.name = "Dot",
       .meaning = "The sums of products of two samples along an axis of each.",
       .arguments = {{"axes", written_as("detail::axis_or_axes_config($)", {"Axes", "Size", "check_some_axes"}),
                      required, "One for both inputs, or one for each."}},
       .options = {{"normalize", flag, false, "Whether to scale both to an L2 norm of 1 first, which gives cosines."}},
       .positional = 1,
       .takes_list = true},
  };
}

std::vector<Declaration> normalization_layers() {
  const Option channel_axis{"axis", one_axis, -1, "That of the channels."};
  const Option normalized_axes{"axis", axes, -1, "What to normalize over."};
  const Option epsilon{"epsilon", not_negative, 1e-3, "Is added to the variance."};
  const Option center{"center", flag, true, "Whether to learn an offset, `beta`."};
  const Option scale{"scale", flag, true, "Whether to learn a factor, `gamma`."};
  const Kind axes_or_none{
      .cpp = "Axes", .python = "Size | None", .read = "read_nullable", .write = "detail::axes_config($)"};
  return {
      {.name = "BatchNormalization",
       .meaning = "Normalizes each channel by the batch's statistics in training, and by their moving averages outside "
                  "it or when the layer is frozen. The variance is the biased one.",
       .options = {channel_axis,
                   {"momentum", fraction, 0.99, "That of the moving averages."},
                   epsilon,
                   center,
                   scale,
                   initializer("beta", "zeros"),
                   initializer("gamma", "ones"),
                   initializer("moving_mean", "zeros"),
                   initializer("moving_variance", "ones"),
                   regularizer("beta"),
                   regularizer("gamma"),
                   constraint("beta"),
                   constraint("gamma")},
       .positional = 3,
       .weights = {{"gamma"}, {"beta"}, {"moving_mean"}, {"moving_variance"}},
       .has_modes = true,
       .mask = uses},
      {.name = "LayerNormalization",
       .meaning = "Normalizes each sample by its own mean and variance.",
       .options = {normalized_axes, epsilon, center, scale, initializer("beta", "zeros"), initializer("gamma", "ones"),
                   regularizer("beta"), regularizer("gamma"), constraint("beta"), constraint("gamma")},
       .positional = 2,
       .fixed = {{"rms_scaling", false}},
       .weights = {{"gamma"}, {"beta"}},
       .mask = keeps},
      {.name = "UnitNormalization",
       .meaning = "Scales each sample to an L2 norm of 1. Zeros stay zeros.",
       .options = {normalized_axes},
       .positional = 1,
       .mask = keeps},
      {.name = "GroupNormalization",
       .meaning = "Normalizes each group of a sample's channels by its own mean and variance.",
       .arguments = {{"groups", Kind{"std::int64_t", "int"}, 32, "How many; -1 gives each channel its own."}},
       .options = {channel_axis,
                   {"epsilon", positive, 1e-3, epsilon.meaning},
                   center,
                   scale,
                   initializer("beta", "zeros"),
                   initializer("gamma", "ones"),
                   regularizer("beta"),
                   regularizer("gamma"),
                   constraint("beta"),
                   constraint("gamma")},
       .positional = 4,
       .weights = {{"gamma"}, {"beta"}},
       .prepares = true,
       .mask = keeps},
      {.name = "RMSNormalization",
       .meaning = "Divides each sample by the root of its mean square, and learns a factor.",
       .options = {{"axis", axes, -1, "What to normalize over, which must come last."},
                   {"epsilon", not_negative, 1e-6, "Is added to the mean square."}},
       .positional = 2,
       .weights = {{"scale"}}},
      {.name = "SpectralNormalization",
       .meaning = "In training, first divides a layer's kernel by an estimate of its largest singular value, in place.",
       .arguments = {{"layer", Kind{"AnyLayer", "Layer"}, required, "One with a `kernel` or `embeddings`."}},
       .options = {{"power_iterations", length, 1, "The steps that improve the estimate each time."}},
       .positional = 1,
       .weights = {{"vector_u", "1, the kernel's last length"}},
       .prepares = true,
       .has_modes = true,
       .python_base = "Wrapper",
       .public_members = {"const AnyLayer& layer() const { return layer_; }",
                          "bool traceable() const override { return layer_->traceable(); }"},
       .private_members = {"Tensor kernel_;", "std::shared_ptr<detail::SpectralUse> last_use_;"}},
      {.name = "Normalization",
       .meaning = "`(x - mean) / sqrt(variance)`, with statistics that `adapt` finds. If they are given, it has no "
                  "weights. As in Keras, the count is unused.",
       .options = {{"axis", axes_or_none, -1,
                    "Those whose entries have statistics of their own: one, several or none."},
                   {"mean", or_none(numbers), none, "In place of `adapt`."},
                   {"variance", or_none(numbers), none, "In place of `adapt`."},
                   {"invert", flag, false, "Whether to undo the normalization."}},
       .positional = 4,
       .weights = {{"mean"}, {"variance"}, {"count"}},
       .prepares = true,
       .mask = keeps,
       .python_base = "Adaptable",
       .public_members = {"/// Takes the statistics of these samples.", "void adapt(const Tensor& x);",
                          "void adapt(const Dataset& data);"}},
      {.name = "Rescaling",
       .meaning = "`x * scale + offset`, as floats. A scale of `1 / 255.0` makes a model right on raw pictures.",
       .arguments = {{"scale", numbers, required, "The factor."}},
       .options = {{"offset", numbers, 0.0, "Is added after that."}},
       .positional = 1,
       .prepares = true,
       .mask = keeps},
  };
}

std::vector<Declaration> activation_layers() {
  return {
      {.name = "Activation",
       .meaning = "Applies a function by its Keras name.",
       .arguments = {{"activation", read_by("read_activation", activation_name), required,
                      R"(Such as `"relu"`, `"gelu"` or `"softmax"`. The error for an unknown one lists them all.)"}},
       .mask = keeps},
      {.name = "ReLU",
       .meaning = "`min(x, max_value)` above the threshold, and `negative_slope * (x - threshold)` elsewhere.",
       .options = {{"max_value", or_none(not_negative), none, "Where the slope of 1 ends."},
                   {"negative_slope", not_negative, 0, "The slope on the left."},
                   {"threshold", not_negative, 0, "Where the slope of 1 starts."}},
       .positional = 3,
       .mask = keeps,
       .r_name = "activation_relu"},
      {.name = "LeakyReLU",
       .meaning = "`x` above 0, and `negative_slope * x` elsewhere.",
       .arguments = {{"negative_slope", not_negative, 0.3, "The slope on the left."}},
       .mask = keeps,
       .r_name = "activation_leaky_relu"},
      {.name = "ELU",
       .meaning = "`x` above 0, and `alpha * (exp(x) - 1)` elsewhere.",
       .arguments = {{"alpha", number, 1, "The scale of the negative part."}},
       .mask = keeps,
       .r_name = "activation_elu"},
      {.name = "PReLU",
       .meaning = "A leaky ReLU that learns its slopes.",
       .options = {initializer("alpha", "zeros"),
                   regularizer("alpha"),
                   constraint("alpha"),
                   {"shared_axes", Kind{"Axes", "Size | None"}, none,
                    "A sample's axes, from 1, that share a slope; 1 and 2 give images one for each channel."}},
       .weights = {{"alpha"}},
       .mask = keeps,
       .r_name = "activation_parametric_relu"},
      {.name = "Softmax",
       .meaning = "Turns scores into probabilities.",
       .arguments = {{"axis", written_as("detail::axis_or_axes_config($)", axes), -1, "What sums to 1."}},
       .mask = uses,
       .r_name = "activation_softmax"},
  };
}

std::vector<Declaration> random_layers() {
  const Option rate{"rate", below_one, required, "The share to drop."};
  const Option noise_shape{"noise_shape", Kind{"Shape", "Sequence[int | None] | None", "check_open_shape"}, none,
                           "That of the mask, with the batch axis; it broadcasts. A length left open (`any_size` in "
                           "C++, `None` in Python, `NA` in R) is the input's."};
  const Option value_range{
      "value_range", written_as("detail::list_config($)", {"std::array<double, 2>", "Sequence[float]", "check_range"}),
      Config::array({0, 255}), "Results are clipped to it."};
  const Option height_factor{"height_factor", factor, required, "A share of the height."};
  const std::vector<Option> warp{
      {"fill_mode", choice({"reflect", "constant", "nearest", "wrap"}), "reflect", "What lies outside the image."},
      {"interpolation", choice({"nearest", "bilinear"}), "bilinear", "How to find values between pixels."},
      seed,
      {"fill_value", number, 0, "That of the mode `\"constant\"`."}};
  const Kind optional_factor{"OptionalFactor", "Factor | None", "check_optional_factor", {}, factor.forms};
  return {
      {.name = "Dropout",
       .meaning = "In training, zeroes a share of the values and scales the rest by `1 / (1 - rate)`.",
       .arguments = {rate},
       .options = {noise_shape, seed},
       .positional = 1,
       .mask = keeps},
      {.name = "SpatialDropout1D",
       .meaning = "Dropout of whole channels of a sequence.",
       .arguments = {rate},
       .options = {seed},
       .mask = keeps,
       .options_struct = "NoiseOptions"},
      {.name = "SpatialDropout2D",
       .meaning = "Dropout of whole channels of an image.",
       .arguments = {rate},
       .options = {seed},
       .mask = keeps,
       .options_struct = "NoiseOptions"},
      {.name = "AlphaDropout",
       .meaning = "Dropout for the activation `\"selu\"`: it keeps a mean of 0 and a variance of 1.",
       .arguments = {rate},
       .options = {noise_shape, seed},
       .positional = 1,
       .mask = keeps},
      {.name = "GaussianDropout",
       .meaning = "In training, multiplies by normal noise with mean 1 and the variance `rate / (1 - rate)`.",
       .arguments = {rate},
       .options = {seed},
       .mask = keeps,
       .options_struct = "NoiseOptions"},
      {.name = "GaussianNoise",
       .meaning = "In training, adds normal noise with mean 0.",
       .arguments = {{"stddev", not_negative, required, "That of the noise."}},
       .options = {seed},
       .mask = keeps,
       .options_struct = "NoiseOptions"},
      {.name = "RandomFlip",
       .meaning = "In training, mirrors half of the images.",
       .arguments = {{"mode", choice({"horizontal", "vertical", "horizontal_and_vertical"}), "horizontal_and_vertical",
                      "The directions."}},
       .options = {seed}},
      {.name = "RandomRotation",
       .meaning = "In training, turns images counterclockwise.",
       .arguments = {{"factor", read_by("read_rotation", factor), required, "A share of a full turn."}},
       .options = warp,
       .options_struct = "RandomWarpOptions"},
      {.name = "RandomZoom",
       .meaning = "In training, zooms out by a positive share, and in by a negative one.",
       .arguments = {height_factor,
                     {"width_factor", optional_factor, none,
                      "A share of the width; by default the aspect ratio stays."}},
       .options = warp,
       .options_struct = "RandomWarpOptions",
       .public_members = {"RandomZoom(Factor height_factor, RandomWarpOptions options);",
                          "/// Without this, `RandomZoom({lower, upper})` could also mean a copy of `RandomZoom(lower, "
                          "upper)`.",
                          "explicit RandomZoom(const double (&height_factor)[2]);"}},
      {.name = "RandomTranslation",
       .meaning = "In training, shifts images down and right.",
       .arguments = {height_factor, {"width_factor", factor, required, "A share of the width."}},
       .options = warp,
       .options_struct = "RandomWarpOptions"},
      {.name = "RandomContrast",
       .meaning = "In training, multiplies each channel's distance from its mean by `1 - lower` to `1 + upper`.",
       .arguments = {{"factor", Kind{"Factor", "Factor"}, required, "`lower` and `upper`, or a number for both."}},
       .options = {value_range, seed},
       .positional = 1,
       .prepares = true},
      {.name = "RandomBrightness",
       .meaning = "In training, adds one number to all values of an image.",
       .arguments = {{"factor", factor, required, "A share of the width of `value_range`."}},
       .options = {value_range, seed},
       .positional = 1,
       .prepares = true},
      {.name = "RandomCrop",
       .meaning = "In training, cuts a batch's images at one random place. Outside it, or if they are too small, it "
                  "resizes their largest middle part of that aspect ratio.",
       .arguments = {{"height", length, required, "That of the output."},
                     {"width", length, required, "That of the output."}},
       .options = {seed},
       .options_struct = "NoiseOptions"},
      {.name = "MixUp",
       .meaning = "In training, blends each sample with another of its batch, and `fit` their targets. Given a list of "
                  "samples and one-hot labels, it gives both.",
       .arguments = {{"alpha", positive, 0.2, "Shares are drawn from Beta(alpha, alpha)."}},
       .options = {seed},
       .mask = uses,
       .options_struct = "NoiseOptions"},
      {.name = "CutMix",
       .meaning = "The same for images, with a rectangle of one in the other. Targets count by the areas.",
       .arguments = {{"factor", Kind{"Factor", "Factor"}, 1.0,
                      "For each batch, alpha is drawn from 0 to this, or between a lower and an upper bound."}},
       .options = {seed},
       .prepares = true,
       .mask = uses,
       .options_struct = "NoiseOptions"},
  };
}

}  // namespace

std::vector<Group> layer_table() {
  return {{"Dense, convolutions and embeddings", kernel_layers()},
          {"Pooling", pooling_layers()},
          {"Shapes and sizes", shape_layers()},
          {"Merging", merging_layers()},
          {"Normalization", normalization_layers()},
          {"Activations", activation_layers()},
          {"Random layers", random_layers()},
          {"Recurrent layers", recurrent_layers()},
          {"Attention", attention_layers()},
          {"Text", text_layers()},
          {"Categories", category_layers()}};
}

}  // namespace oribi::table
