// What the commands need to know of a loaded model.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "oribi/model.hpp"

namespace oribi::cli {

/// Such as "image (None, 32, 32, 3) float32, age (None, 1) float32".
std::string inputs_text(const Model& model);
std::string outputs_text(const Model& model);

/// Throws a UsageError unless `count` things, which `what` names, were given for the model's inputs, or its outputs.
void check_one_per_input(const Model& model, const std::string& what, std::size_t count);
void check_one_per_output(const Model& model, const std::string& what, std::size_t count);

/// Undefined if that output is not trained.
Loss loss_of(const Model& model, std::size_t output);
bool has_loss(const Model& model);
/// Such as ", since its loss is a function of the user's"; empty if its file gives no reason.
std::string why_no_loss(const Model& model);
bool takes_class_numbers(const Loss& loss);
bool takes_logits(const Loss& loss);

bool takes_text(const Model& model, std::size_t input);
InputSignature input_signature(const Model& model, std::size_t input);
/// Puts --scale in the model's signature, in place of a saved one. Inputs of text, or of whole numbers such as words'
/// ids, are left alone.
void set_scale(Model& model, std::optional<double> scale);
std::optional<double> saved_scale(const Model& model);
/// How many ids that input may hold, if it goes to an Embedding.
std::optional<std::int64_t> id_count(const Model& model, std::size_t input);

}  // namespace oribi::cli
