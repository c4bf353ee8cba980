#include "callbacks.hpp"

#include <map>
#include <string>

#include "json.hpp"
#include "oribi/callbacks.hpp"
#include "oribi/detail/text.hpp"

namespace oribi::c_api {
namespace {

AnyCallback csv_logger_from(const Config& given) {
  std::string filename;
  CSVLoggerOptions o;
  read_keys("CSVLogger", given, {{"filename", filename}, {"separator", o.separator}, {"append", o.append}});
  return CSVLogger(filename, o);
}

AnyCallback early_stopping_from(const Config& given) {
  EarlyStoppingOptions o;
  read_keys("EarlyStopping", given,
            {{"monitor", o.monitor},
             {"min_delta", o.min_delta},
             {"patience", o.patience},
             {"verbose", o.verbose},
             {"mode", o.mode},
             {"baseline", o.baseline},
             {"restore_best_weights", o.restore_best_weights},
             {"start_from_epoch", o.start_from_epoch}});
  return EarlyStopping(o);
}

AnyCallback model_checkpoint_from(const Config& given) {
  std::string filepath;
  ModelCheckpointOptions o;
  read_keys("ModelCheckpoint", given,
            {{"filepath", filepath},
             {"monitor", o.monitor},
             {"verbose", o.verbose},
             {"save_best_only", o.save_best_only},
             {"mode", o.mode},
             {"save_freq", o.save_freq},
             {"initial_value_threshold", o.initial_value_threshold}});
  return ModelCheckpoint(filepath, o);
}

AnyCallback reduce_lr_on_plateau_from(const Config& given) {
  ReduceLROnPlateauOptions o;
  read_keys("ReduceLROnPlateau", given,
            {{"monitor", o.monitor},
             {"factor", o.factor},
             {"patience", o.patience},
             {"verbose", o.verbose},
             {"mode", o.mode},
             {"min_delta", o.min_delta},
             {"cooldown", o.cooldown},
             {"min_lr", o.min_lr}});
  return ReduceLROnPlateau(o);
}

AnyCallback terminate_on_nan_from(const Config& given) {
  TerminateOnNaNOptions o;
  read_keys("TerminateOnNaN", given, {{"raise_error", o.raise_error}});
  return TerminateOnNaN(o);
}

AnyCallback callback_from(const Config& given) {
  const std::map<std::string, decltype(&csv_logger_from)> makers{{"CSVLogger", csv_logger_from},
                                                                 {"EarlyStopping", early_stopping_from},
                                                                 {"ModelCheckpoint", model_checkpoint_from},
                                                                 {"ReduceLROnPlateau", reduce_lr_on_plateau_from},
                                                                 {"TerminateOnNaN", terminate_on_nan_from}};
  std::vector<Config::Member> arguments = given.members();
  std::erase_if(arguments, [](const Config::Member& member) { return member.first == "name"; });
  return detail::choose("callback", given["name"].as_string(), makers)(Config::object(arguments));
}

}  // namespace

std::vector<AnyCallback> callbacks_from(const oribi_fit_options& options, oribi_model& model) {
  std::vector<AnyCallback> callbacks;
  try {
    const Config list = options.callbacks_json == nullptr ? Config::array() : Config::parse(options.callbacks_json);
    for (const Config& given : list.items()) {
      callbacks.push_back(model.callbacks.try_emplace(given.to_json(), callback_from(given)).first->second);
    }
  } catch (const Error&) {
    detail::rethrow_with_context("callbacks");
  }
  check_list(options.callbacks, options.callback_count, "options->callbacks");
  for (size_t i = 0; i < options.callback_count; ++i) {
    callbacks.push_back(held_by(options.callbacks[i], detail::text("options->callbacks[", i, ']').c_str()));
  }
  return callbacks;
}

}  // namespace oribi::c_api

oribi_status oribi_callback_create(const char* json, oribi_callback** callback) {
  using namespace oribi::c_api;
  return guarded(__func__, [&] {
    check_not_null(json, "json");
    check_not_null(callback, "callback");
    *callback = new oribi_callback(callback_from(parse_object(json, "json")));
  });
}
