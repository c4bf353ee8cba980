#include "libraries/cudnn.hpp"

#include <stdexcept>

#ifndef ORIBI_HAS_CUDNN
namespace oribi::cuda {
std::string CudnnProvider::problem() { return "oribi was built without the headers of cuDNN 9"; }
std::string CudnnProvider::version() { throw std::runtime_error(problem()); }
std::vector<CudnnPlan> CudnnProvider::plans(const Convolution&, const Options&, std::size_t) {
  throw std::runtime_error(problem());
}
}  // namespace oribi::cuda
#else

#include <algorithm>
#include <array>

#include "libraries/cudnn_api.hpp"
#include "libraries/loading.hpp"

namespace oribi::cuda {
namespace {

constexpr std::array<std::int64_t, 3> tensor_ids{'x', 'w', 'y'};

/// cuDNN lists axes as (n, c, h, w) whatever their order in memory, which here is n, h, w, c.
Descriptor channels_last(std::int64_t id, cudnnDataType_t type, const std::array<std::int64_t, 4>& nhwc) {
  const auto [n, h, w, c] = nhwc;
  return Descriptor(CUDNN_BACKEND_TENSOR_DESCRIPTOR)
      .set(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, type)
      .set(CUDNN_ATTR_TENSOR_DIMENSIONS, {n, c, h, w})
      .set(CUDNN_ATTR_TENSOR_STRIDES, {h * w * c, 1, w * c, c})
      .set(CUDNN_ATTR_TENSOR_UNIQUE_ID, {id})
      .set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, {16})
      .finalized();
}

Descriptor window_descriptor(const Convolution& conv) {
  const Window& window = conv.window;
  return Descriptor(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR)
      .set(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT)
      .set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, CUDNN_CROSS_CORRELATION)
      .set(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, {2})
      .set(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, {window.pad_top, window.pad_left})
      .set(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, {window.pad_top, window.pad_left})
      .set(CUDNN_ATTR_CONVOLUTION_DILATIONS, {window.dilation_h, window.dilation_w})
      .set(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, {window.stride_h, window.stride_w})
      .finalized();
}

struct PassNames {
  cudnnBackendDescriptorType_t operation;
  cudnnBackendAttributeName_t x, w, y, window, alpha, beta;
};

constexpr std::array<PassNames, 3> pass_names{{
    {CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X,
     CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y,
     CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA,
     CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA},
    {CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_ALPHA,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_BETA},
    {CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_ALPHA,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_BETA},
}};

Descriptor operation_graph(cudnnHandle_t handle, const Convolution& conv, Precision precision) {
  const cudnnDataType_t type = precision == Precision::bf16 ? CUDNN_DATA_BFLOAT16 : CUDNN_DATA_FLOAT;
  const PassNames& names = pass_names[static_cast<std::size_t>(conv.pass)];
  const auto images = [&](std::int64_t id, const Operand& operand) {
    return channels_last(id, type, {operand.dims[0], operand.dims[1], operand.dims[2], operand.dims[3]});
  };
  const auto& filter = conv.w.dims;
  const Descriptor operation =
      Descriptor(names.operation)
          .set(names.x, images(tensor_ids[0], conv.x))
          .set(names.w, channels_last(tensor_ids[1], type, {filter[3], filter[0], filter[1], filter[2]}))
          .set(names.y, images(tensor_ids[2], conv.y))
          .set(names.window, window_descriptor(conv))
          .set(names.alpha, CUDNN_TYPE_FLOAT, 1.0F)
          .set(names.beta, CUDNN_TYPE_FLOAT, 0.0F)
          .finalized();
  return Descriptor(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR)
      .set(CUDNN_ATTR_OPERATIONGRAPH_OPS, operation)
      .set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, handle)
      .finalized();
}

bool is_allowed(const Descriptor& configuration, Pass pass, const Options& options) {
  const Descriptor engine =
      configuration.read_descriptors(CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_BACKEND_ENGINE_DESCRIPTOR, 1).at(0);
  std::array<cudnnBackendNumericalNote_t, CUDNN_NUMERICAL_NOTE_TYPE_COUNT> notes{};
  const std::int64_t count =
      engine.read(CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE, notes.data(), notes.size());
  return std::none_of(notes.begin(), notes.begin() + std::min(count, std::ssize(notes)),
                      [&](cudnnBackendNumericalNote_t note) {
                        switch (note) {
                          case CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC:
                            return must_repeat(pass, options);
                          case CUDNN_NUMERICAL_NOTE_TENSOR_CORE:
                            return options.precision == Precision::fp32;
                          // These lose more digits than the precision promises, or spread a NaN beyond its window.
                          case CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS:
                          case CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION:
                          case CUDNN_NUMERICAL_NOTE_FFT:
                          case CUDNN_NUMERICAL_NOTE_WINOGRAD:
                          case CUDNN_NUMERICAL_NOTE_WINOGRAD_TILE_4x4:
                          case CUDNN_NUMERICAL_NOTE_WINOGRAD_TILE_6x6:
                          case CUDNN_NUMERICAL_NOTE_WINOGRAD_TILE_13x13:
                            return true;
                          default:
                            return false;
                        }
                      });
}

/// Engines that compile a kernel take up to seconds each.
bool compiles_at_run_time(const Descriptor& configuration) {
  const Descriptor engine =
      configuration.read_descriptors(CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_BACKEND_ENGINE_DESCRIPTOR, 1).at(0);
  std::array<cudnnBackendBehaviorNote_t, CUDNN_BEHAVIOR_NOTE_TYPE_COUNT> notes{};
  const std::int64_t count =
      engine.read(CUDNN_ATTR_ENGINE_BEHAVIOR_NOTE, CUDNN_TYPE_BEHAVIOR_NOTE, notes.data(), notes.size());
  return std::count(notes.begin(), notes.begin() + std::min(count, std::ssize(notes)),
                    CUDNN_BEHAVIOR_NOTE_RUNTIME_COMPILATION) > 0;
}

std::vector<Descriptor> suggested_configurations(const Descriptor& graph, cudnnBackendHeurMode_t mode) {
  Descriptor heuristics(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
  heuristics.set(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph)
      .set(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, mode);
  if (!heuristics.try_finalize()) return {};
  const std::int64_t count =
      heuristics.read<void*>(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_TYPE_BACKEND_DESCRIPTOR, nullptr, 0);
  if (count == 0) return {};
  return heuristics.read_descriptors(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, count);
}

CudnnPlan runnable(const Descriptor& plan, cudnnHandle_t handle, std::mutex& mutex) {
  std::int64_t workspace_bytes = 0;
  plan.read(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64, &workspace_bytes, 1);
  return {workspace_bytes,
          [plan, handle, &mutex](void* x, void* filter, void* y, void* workspace, cudaStream_t stream) {
            const std::array pointers{x, filter, y};
            const Descriptor arguments =
                Descriptor(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR)
                    .set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, CUDNN_TYPE_INT64, tensor_ids.data(), tensor_ids.size())
                    .set(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, pointers.data(), pointers.size())
                    .set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, workspace)
                    .finalized();
            const CudnnApi& api = CudnnApi::get();
            const std::scoped_lock lock(mutex);
            api.check(api.set_stream(handle, stream));
            const cudnnStatus_t status = api.execute(handle, plan.get(), arguments.get());
            api.set_stream(handle, nullptr);  // The stream may be gone by the handle's next use.
            api.check(status);
          }};
}

/// A workspace far beyond the tensors themselves is not worth what little it gains.
std::int64_t largest_workspace(const Convolution& conv) {
  return (std::int64_t{32} << 20) + 2 * (conv.x.bytes() + conv.w.bytes() + conv.y.bytes());
}

}  // namespace

std::string CudnnProvider::problem() { return Loaded<CudnnApi>::instance().problem(); }

std::string CudnnProvider::version() {
  const std::size_t number = CudnnApi::get().get_version();
  return std::to_string(number / 10000) + "." + std::to_string(number / 100 % 100) + "." + std::to_string(number % 100);
}

std::vector<CudnnPlan> CudnnProvider::plans(const Convolution& conv, const Options& options, std::size_t count) {
  const std::scoped_lock lock(mutex_);
  const std::string key = conv.signature() + "/" + std::to_string(static_cast<int>(options.precision)) +
                          (must_repeat(conv.pass, options) ? "d" : "/") + std::to_string(count);
  if (const auto found = built_.find(key); found != built_.end()) return found->second;
  if (handle_ == nullptr) CudnnApi::get().check(CudnnApi::get().create(&handle_));

  std::vector<CudnnPlan> plans;
  const Descriptor graph = operation_graph(handle_, conv, options.precision);
  for (const cudnnBackendHeurMode_t mode : {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_FALLBACK}) {
    if (!plans.empty()) break;
    for (const Descriptor& configuration : suggested_configurations(graph, mode)) {
      if (plans.size() == count) break;
      if (!is_allowed(configuration, conv.pass, options) || compiles_at_run_time(configuration)) continue;
      Descriptor plan(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
      plan.set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, handle_)
          .set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, configuration);
      if (!plan.try_finalize()) continue;
      if (CudnnPlan built = runnable(plan, handle_, mutex_); built.workspace_bytes <= largest_workspace(conv))
        plans.push_back(std::move(built));
    }
  }
  constexpr std::size_t most_remembered = 512;
  if (built_.size() == most_remembered) built_.clear();
  return built_[key] = plans;
}

}  // namespace oribi::cuda
#endif
