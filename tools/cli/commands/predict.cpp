#include <algorithm>
#include <memory>

#include "command_line/compute_flags.hpp"
#include "commands/commands.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/detail/sample_files.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/npy.hpp"
#include "oribi/ops.hpp"
#include "parts/file_kinds.hpp"
#include "parts/flag_advice.hpp"
#include "parts/model_facts.hpp"
#include "parts/model_source.hpp"
#include "parts/pictures.hpp"
#include "parts/table_flags.hpp"
#include "parts/top_classes.hpp"

namespace oribi::cli {
namespace {

/// What one of the model's inputs is given: an array, which may hold the texts of the files, or else pictures.
struct GivenInput {
  Tensor array{};
  std::vector<std::string> files{};
  ImageOptions options{};

  std::int64_t size() const {
    if (!array.defined()) return std::ssize(files);
    return array.rank() == 0 ? 0 : array.shape()[0];
  }
};

/// Each file is one text.
GivenInput given_texts(const std::vector<std::string>& paths, const std::string& encoding) {
  GivenInput input;
  for (const std::string& path : paths) {
    if (file_starts_with(path, "\x93NUMPY")) throw UsageError("the model takes text, and not " + path);
    if (is_table(path)) throw UsageError("a CSV file must be the only INPUT");
    const bool is_folder = detail::is_folder(detail::path_of(path));
    const std::vector<std::string> files = is_folder ? detail::text_files(path) : std::vector(1, path);
    if (files.empty()) detail::fail("the folder ", path, " has no text files");
    input.files.insert(input.files.end(), files.begin(), files.end());
  }
  input.array = with_flags_in_errors([&] { return detail::read_texts(input.files, encoding); });
  return input;
}

std::vector<GivenInput> gather_inputs(const Model& model, const std::vector<std::string>& paths,
                                      const std::string& encoding) {
  if (model.input().size() == 1 && takes_text(model, 0)) return {given_texts(paths, encoding)};
  const bool are_all_pictures = std::ranges::all_of(paths, holds_pictures);
  const bool go_together = are_all_pictures && model.input().size() == 1;
  if (!go_together) check_one_per_input(model, "INPUT", paths.size());
  std::vector<GivenInput> inputs(model.input().size());
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const std::size_t place = go_together ? 0 : i;
    GivenInput& input = inputs[place];
    if (takes_text(model, place)) {
      input = given_texts({paths[i]}, encoding);
    } else if (are_all_pictures || holds_pictures(paths[i])) {
      input.options = picture_options(model, place);
      const std::vector<std::string> files = picture_paths(paths[i]);
      input.files.insert(input.files.end(), files.begin(), files.end());
    } else {
      input.array = load_npy(paths[i]);
    }
  }
  return inputs;
}

void leave_out_damaged(std::vector<GivenInput>& inputs) {
  if (inputs.size() > 1 || inputs.front().array.defined())
    throw UsageError("--skip-damaged needs pictures, for a model with one input");
  std::vector<std::string>& files = inputs.front().files;
  files = detail::readable_pictures(files);
  if (files.empty()) detail::fail("none of the pictures can be read");
}

std::vector<GivenInput> table_inputs(const Model& model, const TableFlags& table, const std::string& path) {
  const std::vector<Tensor> columns = table.read_for(model, path).tensors().inputs();
  return detail::mapped(columns, [](const Tensor& column) { return GivenInput{.array = column}; });
}

std::vector<GivenInput> typed_inputs(const Model& model, const std::vector<std::string>& texts) {
  if (model.input().size() > 1 || !takes_text(model, 0)) {
    throw UsageError("--text needs a model whose one input is text, but this one takes " + inputs_text(model));
  }
  return {{.array = strings(texts)}};
}

/// Decodes pictures as they are needed, so that a folder may be larger than memory.
class GivenSamples final : public DataSource {
 public:
  explicit GivenSamples(const std::vector<GivenInput>& inputs) : inputs_(&inputs) {
    for (const GivenInput& input : inputs) {
      if (input.size() != size()) detail::fail("one INPUT has ", size(), " samples, but another has ", input.size());
    }
  }

  std::int64_t size() const override { return inputs_->front().size(); }
  Sample get(std::int64_t index, const ReadContext& /*context*/) const override {
    std::vector<Tensor> parts;
    for (const GivenInput& input : *inputs_) {
      parts.push_back(input.array.defined() ? input.array[index] : picture(input, index));
    }
    return {.x = parts.front(), .more_x = {parts.begin() + 1, parts.end()}};
  }

 private:
  Tensor picture(const GivenInput& input, std::int64_t index) const {
    try {
      return load_image(input.files[index], input.options);
    } catch (const Error& error) {
      if (inputs_->size() > 1 || size() == 1) throw;
      detail::fail(error.what(), " (--skip-damaged leaves such files out)");
    }
  }

  const std::vector<GivenInput>* inputs_;
};

/// For pictures that keep their own sizes, and so cannot share a batch.
std::vector<Tensor> predict_one_by_one(const Model& model, const Dataset& data, const std::vector<std::string>& files) {
  std::vector<std::vector<Tensor>> rows(model.output().size());
  for (std::int64_t sample = 0; sample < data.size(); ++sample) {
    try {
      const std::vector<Tensor> outputs = model.predict_all(data.select({sample}));
      for (std::size_t i = 0; i < rows.size(); ++i) {
        rows[i].push_back(outputs[i]);
        if (outputs[i].shape() != rows[i].front().shape()) {
          detail::fail("it gives shape ", outputs[i].shape(), ", which cannot share an array with ",
                       rows[i].front().shape(), " from ", files.front());
        }
      }
    } catch (const Error&) {
      detail::rethrow_with_context("cannot predict " + files[sample]);
    }
  }
  std::vector<Tensor> outputs(rows.size());
  std::ranges::transform(rows, outputs.begin(), [](const std::vector<Tensor>& parts) { return concatenate(parts); });
  return outputs;
}

std::vector<Tensor> predict_given(const Model& model, const std::vector<GivenInput>& inputs,
                                  const PredictOptions& options) {
  if (std::ranges::all_of(inputs, &Tensor::defined, &GivenInput::array)) {
    return model.predict_all(detail::mapped(inputs, &GivenInput::array), options);
  }
  const Dataset data(std::make_shared<GivenSamples>(inputs));
  const auto unsized = std::ranges::find_if(
      inputs, [](const GivenInput& input) { return !input.array.defined() && !input.options.image_size; });
  return unsized == inputs.end() ? model.predict_all(data, options) : predict_one_by_one(model, data, unsized->files);
}

void check_output_files(const std::vector<std::string>& outputs, std::vector<std::string> kept) {
  for (const std::string& output : outputs) {
    for (const std::string& other : kept) check_not_overwritten("--output", output, other);
    detail::check_can_write(detail::path_of(output));
    kept.push_back(output);
  }
}

}  // namespace

void run_predict(const Invocation& invocation) {
  std::vector<std::string> output_files;
  std::vector<std::string> texts;
  TableFlags table;
  std::optional<double> scale;
  std::optional<std::int64_t> top;
  std::optional<std::int64_t> batch_size;
  bool json = false;
  bool skips_damaged = false;
  ComputeFlags compute;
  Flag text_sample = list_flag("--text", "TEXT", "in place of INPUT; repeat it for more samples", texts);
  text_sample.takes_any_word = true;
  const std::vector<Flag> flags{
      text_sample,
      list_flag("--output", "OUT.npy", "write a float32 array; repeat it for each output", output_files),
      number_flag("--scale", "multiply the input by this, such as 1/255, in place of a saved scale", scale),
      count_flag("--top", "classes to print for each sample; 3 by default", top),
      switch_flag("--json", "print them as one JSON object a line", json),
      switch_flag("--skip-damaged", "leave out the pictures that cannot be read", skips_damaged),
      count_flag("--batch-size", "samples at a time; 32 by default", batch_size)};
  const std::optional<Arguments> arguments = invocation.read(
      {.usage = "oribi predict MODEL INPUT... [flags]",
       .about = "INPUT is a .npy batch, a .csv file, or pictures or text files and folders of them.\n"
                "Pictures are resized and scaled as in training, or else fed as 0 to 255. A model with several\n"
                "inputs takes an INPUT for each, or one .csv file.\n"
                "Without --output, it prints each sample's top classes and their scores.",
       .flags = flags + table.flags() + compute.flags(),
       .takes_operands = true});
  if (!arguments) return;
  const std::vector<std::string>& operands = arguments->operands();
  if (!texts.empty() && operands.size() > 1) throw UsageError("--text cannot go with an INPUT");
  if (texts.empty() || operands.empty()) check_operands(*arguments, {"MODEL", "INPUT..."});
  const bool reads_table = operands.size() == 2 && (is_table(operands[1]) || table.are_given(*arguments));
  if (!reads_table) table.check_unused(*arguments);
  check_output_files(output_files, operands);
  put_flags_in_notices();
  compute.apply();

  Model model = open_model(operands.front());
  if (operands.size() > 1 && !reads_table && !takes_text(model, 0) && holds_pictures(operands[1]))
    model = with_channels_last(model);
  set_scale(model, scale);
  const bool prints = output_files.empty() || top || json;
  if (prints) check_has_classes(model);
  if (!output_files.empty()) check_one_per_output(model, "--output", output_files.size());
  std::vector<GivenInput> inputs = [&] {
    if (reads_table) return table_inputs(model, table, operands[1]);
    if (!texts.empty()) return typed_inputs(model, texts);
    return gather_inputs(model, {operands.begin() + 1, operands.end()}, table.options.encoding);
  }();
  if (skips_damaged) leave_out_damaged(inputs);
  const std::vector<Tensor> outputs = predict_given(model, inputs, {.batch_size = batch_size});
  for (std::size_t i = 0; i < output_files.size(); ++i) save_npy(output_files[i], cast(outputs[i], DType::float32));
  if (prints) print_top_classes(model, outputs, inputs.front().files, top.value_or(3), json);
}

}  // namespace oribi::cli
