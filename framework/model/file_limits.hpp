// The checks behind WeightsFromFile. Those named "from_file" do nothing unless one exists on this thread.
#pragma once

#include <cstdint>
#include <string>

#include "oribi/shape.hpp"

namespace oribi::detail {

struct LayerState;

bool is_reading_file();
bool seeds_come_from_file();
void claim_weight_from_file(const std::string& name, const Shape& shape);
/// Bounds the work of building all of a file's models together.
void claim_calls_from_file(std::int64_t calls);
void check_sample_from_file(const Shape& sample);
/// Throws if the model has more layers or levels than a file may have.
void check_model_limits(const LayerState& model);

}  // namespace oribi::detail
