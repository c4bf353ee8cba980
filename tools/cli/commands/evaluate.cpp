#include <algorithm>
#include <iostream>

#include "command_line/compute_flags.hpp"
#include "command_line/output.hpp"
#include "commands/commands.hpp"
#include "oribi/detail/batch_advice.hpp"
#include "oribi/detail/text.hpp"
#include "parts/class_figures.hpp"
#include "parts/compile_flags.hpp"
#include "parts/data_flags.hpp"
#include "parts/flag_advice.hpp"
#include "parts/model_facts.hpp"

namespace oribi::cli {
namespace {

/// The targets of a regression may happen to be 0 and 1.
bool may_classify(const Model& model, const Dataset& data) {
  const Loss loss = loss_of(model, 0);
  return !data.class_names().empty() || !loss.defined() || loss.name().ends_with("crossentropy") ||
         loss.name().ends_with("hinge");
}

void print_results_json(std::int64_t samples, const Logs& logs, const std::optional<ClassFigures>& figures) {
  std::vector<Config::Member> fields{{"samples", samples}};
  if (figures) std::ranges::copy(figures->json_fields(), std::back_inserter(fields));
  const std::size_t own = fields.size();
  for (const auto& [name, value] : logs) {
    const bool is_taken = std::ranges::count(std::span(fields).first(own), name, &Config::Member::first) > 0;
    fields.emplace_back(is_taken ? "metric_" + name : name, json_number(value));
  }
  std::rotate(fields.begin() + 1, fields.begin() + static_cast<std::ptrdiff_t>(own), fields.end());
  print_json(std::move(fields));
}

}  // namespace

void run_evaluate(const Invocation& invocation) {
  DataFlags source;
  CompileFlags compile;
  ComputeFlags compute;
  std::optional<std::int64_t> batch_size;
  bool json = false;
  std::vector<Flag> flags = std::vector{count_flag("--batch-size", "samples at a time; 32 by default", batch_size),
                                        switch_flag("--json", "print the figures as one JSON object", json)} +
                            source.flags() + compile.flags() + compute.flags();
  std::erase_if(flags, [](const Flag& flag) {
    return detail::is_among(flag.name, {"--optimizer", "--learning-rate", "--eager"});
  });
  const std::optional<Arguments> arguments =
      invocation.read({.usage = "oribi evaluate MODEL (--x X.npy --y Y.npy | DATA) [flags]",
                       .about = "Prints the model's loss and metrics and, for a classifier, each class's precision,\n"
                                "recall and F1. DATA is --images DIR, --texts DIR, or --csv FILE with --label NAME\n"
                                "or --target NAME. With --validation-split, it takes only what train held out.",
                       .flags = flags,
                       .takes_operands = true});
  if (!arguments) return;
  check_operands(*arguments, {"MODEL"});
  source.check(*arguments);
  put_flags_in_notices();
  compute.apply();

  Model model = source.open(arguments->operands().front());
  const bool is_judged = has_loss(model) || !compile.losses.empty() || !compile.metrics.empty() || compile.from_logits;
  if (is_judged) compile.apply(model);
  set_scale(model, source.scale);
  const std::int64_t rows = batch_size.value_or(32);
  Dataset data = source.data_for(model, detail::Purpose::evaluate).batch(rows);
  if (source.held_out() > 0) data = data.split(source.held_out()).second;

  Logs logs;
  std::optional<ClassFigures> figures;
  const auto judge = [&](const Dataset& samples) {
    if (is_judged) logs = model.evaluate(samples);
    if (may_classify(model, samples)) figures = ClassFigures::of(model, samples);
  };
  try {
    judge(data);
  } catch (const OutOfMemoryError& error) {
    detail::fail_with_batch_advice(error, model, std::min(rows, data.size()), [&](std::int64_t size) {
      judge(data.take(detail::samples_for_trial(data.size(), size)).batch(size));
    });
  }
  if (!is_judged && !figures) compile.apply(model);  // It asks for a loss.
  if (figures && !logs.contains("accuracy")) logs.set("accuracy", figures->accuracy());
  if (json) return print_results_json(data.size(), logs, figures);
  std::cout << detail::text("Data: ", data.size(), " samples\n", logs.to_string(), '\n');
  if (!figures) return;
  std::cout << '\n';
  print_table(figures->table());
}

}  // namespace oribi::cli
