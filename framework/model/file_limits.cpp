#include "file_limits.hpp"

#include <algorithm>
#include <optional>

#include "layer_state.hpp"
#include "oribi/detail/model_access.hpp"
#include "oribi/detail/text.hpp"
#include "shape_inference.hpp"
#include "storage.hpp"

namespace oribi::detail {
namespace {

constexpr std::int64_t most_layers_in_file = 10000;
constexpr std::int64_t most_nested_models = 32;

struct FileBudget {
  std::int64_t values;
  bool fresh_seeds;
  /// A layer is made, connected, and tried on up to two sizes.
  std::int64_t calls = 6 * most_layers_in_file;
};

thread_local std::optional<FileBudget> file_budget;

[[noreturn]] void fail_for_layer_count() {
  fail("the model has more than ", most_layers_in_file, " layers, the limit for a file");
}

}  // namespace

WeightsFromFile::WeightsFromFile(std::int64_t values, bool fresh_seeds) {
  constexpr std::int64_t room_for_constants = 256 << 20;
  file_budget = FileBudget{values, fresh_seeds};
  limit_tensors_of_thread(std::max(room_for_constants, std::min(values, std::int64_t{1} << 56) * 8));
}

WeightsFromFile::~WeightsFromFile() {
  file_budget.reset();
  limit_tensors_of_thread(0);
}

bool is_reading_file() { return file_budget.has_value(); }
bool seeds_come_from_file() { return file_budget && !file_budget->fresh_seeds; }

void claim_weight_from_file(const std::string& name, const Shape& shape) {
  if (!file_budget) return;
  if (shape.size() > file_budget->values) {
    fail("the weight '", name, "' of shape ", shape, " has more values than the file holds");
  }
  file_budget->values -= shape.size();
}

void claim_calls_from_file(std::int64_t calls) {
  if (!file_budget) return;
  if (calls > file_budget->calls) fail_for_layer_count();
  file_budget->calls -= calls;
}

void check_sample_from_file(const Shape& sample) {
  if (file_budget && with_open_lengths(sample, 1).size() >= std::int64_t{1} << 31) {
    fail("a sample of shape ", sample, " is too large: the limit for a file is 2^31 values");
  }
}

void check_model_limits(const LayerState& model) {
  if (model.calls > most_layers_in_file) fail_for_layer_count();
  if (model.depth > most_nested_models) {
    fail("models are nested more than ", most_nested_models, " deep, the limit for a file");
  }
}

void check_fits_a_file(const Model& model) { check_model_limits(model.state()); }

}  // namespace oribi::detail
