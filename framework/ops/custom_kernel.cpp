#include "oribi/custom_kernel.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <map>
#include <mutex>

#include "apply.hpp"
#include "oribi/autograd.hpp"
#include "oribi/backend/custom_kernel.hpp"
#include "oribi/detail/lasting.hpp"
#include "oribi/detail/mapped.hpp"
#include "oribi/detail/mutex.hpp"
#include "oribi/detail/text_files.hpp"

namespace oribi {
namespace {

using backend::CustomLaunch;

constexpr std::int64_t largest_launch_number = std::numeric_limits<std::int32_t>::max();

/// It may come straight from a file.
std::string usable_kernel_source(const std::string& name, const std::string& source) {
  try {
    return detail::decode_text(source).text;
  } catch (const Error&) {
    detail::rethrow_with_context("the source of kernel '" + name + "'");
  }
}

/// Plans name a kernel by this address, and may outlive any handle on it.
const backend::CustomSource* lasting_kernel_source(std::array<std::string, 3> texts) {
  const std::lock_guard lock(detail::lasting([] { return detail::Mutex(); }));
  auto& known = detail::lasting([] { return std::map<std::array<std::string, 3>, backend::CustomSource>(); });
  const auto [entry, is_new] = known.try_emplace(std::move(texts));
  if (is_new) entry->second = {entry->first[0].c_str(), entry->first[1].c_str(), entry->first[2].c_str()};
  return &entry->second;
}

std::array<std::int32_t, 3> launch_axes(std::string_view what, const std::vector<std::int64_t>& lengths) {
  std::array<std::int32_t, 3> axes{1, 1, 1};
  if (lengths.empty() || lengths.size() > axes.size()) detail::fail(what, " needs 1 to 3 axes, not ", lengths.size());
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    if (lengths[i] < 1 || lengths[i] > largest_launch_number) {
      detail::fail("each axis of ", what, " must be from 1 to ", largest_launch_number, ", not ", lengths[i]);
    }
    axes[i] = static_cast<std::int32_t>(lengths[i]);
  }
  return axes;
}

void pack_kernel_scalars(CustomLaunch& launch, const std::vector<detail::KernelScalar>& scalars) {
  if (scalars.size() > launch.scalars.size()) {
    detail::fail("it takes at most ", launch.scalars.size(), " scalars, not ", scalars.size(), "; pass a tensor");
  }
  constexpr std::array kinds{CustomLaunch::Number::integer, CustomLaunch::Number::unsigned_integer,
                             CustomLaunch::Number::real};
  for (std::size_t i = 0; i < scalars.size(); ++i) {
    launch.kinds[i] = kinds[scalars[i].value.index()];
    launch.scalars[i] = std::visit([](auto value) { return std::bit_cast<std::int64_t>(value); }, scalars[i].value);
  }
}

CustomLaunch custom_launch_of(const LaunchOptions& options, std::int64_t values) {
  CustomLaunch launch{.block = launch_axes("the block", options.block), .zero_outputs = options.zero_outputs ? 1 : 0};
  std::int64_t blocks = values;
  for (const std::int64_t threads : launch.block) blocks = (blocks + threads - 1) / threads;
  launch.grid = launch_axes("the grid", options.grid.empty() ? std::vector{blocks} : options.grid);
  if (options.shared_bytes < 0 || options.shared_bytes > largest_launch_number) {
    detail::fail("shared_bytes must be from 0 to ", largest_launch_number, ", not ", options.shared_bytes);
  }
  launch.shared_bytes = static_cast<std::int32_t>(options.shared_bytes);
  pack_kernel_scalars(launch, options.scalars);
  return launch;
}

std::vector<detail::TensorSpec> kernel_outputs(TensorList inputs, const LaunchOptions& options) {
  if (options.outputs.empty()) {
    if (inputs.empty()) detail::fail("without inputs, the launch must name its outputs");
    return {detail::spec_of(inputs.front())};
  }
  return detail::mapped(options.outputs,
                        [](const KernelOutput& output) { return detail::TensorSpec{output.shape, output.dtype}; });
}

detail::OpCall custom_kernel_call(const backend::CustomSource* source, TensorList inputs,
                                  const LaunchOptions& options) {
  detail::OpCall call{.op = backend::Op::custom_kernel, .outputs = kernel_outputs(inputs, options)};
  // The user's code may load whole vectors at once, so a view that starts anywhere is copied.
  for (const Tensor& input : inputs) {
    call.inputs.push_back(input.impl()->offset % backend::alignment == 0 ? stop_gradient(input) : input.clone());
  }
  const auto has_values = [](const detail::TensorSpec& spec) { return spec.shape.size() > 0; };
  if (std::ranges::any_of(call.outputs, has_values)) {
    if (!std::ranges::all_of(call.outputs, has_values) ||
        !std::ranges::all_of(call.inputs, has_values, detail::spec_of)) {
      detail::fail("it cannot take an empty tensor, unless all its outputs are empty");
    }
    CustomLaunch launch = custom_launch_of(options, call.outputs.front().shape.size());
    launch.source = source;
    call.attributes = detail::attributes(launch);
  }
  if (std::ranges::all_of(inputs, &Device::is_cpu, &Tensor::device)) call.device = default_device();
  return call;
}

}  // namespace

CustomKernel::CustomKernel(const std::string& name, const KernelSources& sources) {
  if (name.empty()) detail::fail("a kernel needs the name of its function");
  if (sources.cuda.empty() && sources.opencl.empty()) detail::fail("kernel '", name, "' needs CUDA or OpenCL source");
  source_ = lasting_kernel_source(
      {name, usable_kernel_source(name, sources.cuda), usable_kernel_source(name, sources.opencl)});
}

Tensor CustomKernel::operator()(TensorList inputs, const LaunchOptions& options) const {
  if (options.outputs.size() > 1) {
    detail::fail("kernel '", source_->name, "' has ", options.outputs.size(), " outputs, so call its launch()");
  }
  return launch(inputs, options).front();
}

std::vector<Tensor> CustomKernel::launch(TensorList inputs, const LaunchOptions& options) const {
  detail::OpCall call;
  try {
    call = custom_kernel_call(source_, inputs, options);
  } catch (const Error&) {
    detail::rethrow_with_context(detail::text("kernel '", source_->name, "'"));
  }
  std::vector<Tensor> outputs = detail::apply_all(std::move(call));
  // Without this, a forgotten gradient would be a silent zero.
  const auto refuse = [name = source_->name](const detail::Backward& /*unused*/) -> std::vector<Tensor> {
    detail::fail("kernel '", name, "' has no gradient; pass its result to custom_gradient, or to stop_gradient");
  };
  detail::record_gradient({inputs.begin(), inputs.end()}, outputs, refuse);
  return outputs;
}

}  // namespace oribi
