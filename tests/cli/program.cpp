#include "cli/program.hpp"

#include <filesystem>

namespace oribi::testing {

Words oribi_command(const Words& words) {
  const bool computes = !words.empty() && (words[0] == "predict" || words[0] == "train" || words[0] == "bench");
  if (!computes) return Words{"oribi"} + words;
  return Words{"oribi", words[0], "--device", settings().device} + Words(words.begin() + 1, words.end());
}

Outcome run_oribi(const Words& words) {
  Outcome outcome = Process(oribi_command(words)).finish();
  REQUIRE_MESSAGE(outcome.status == 0, detail::join(words, " "), " gave: ", outcome.err);
  return outcome;
}

Outcome check_refused(const Words& words, int status, const Words& fragments, const ProcessOptions& options) {
  // The device plays no part, and opening a GPU is slow.
  const ScopedSettings on_cpu({.device = "cpu"});
  Outcome outcome = Process(oribi_command(words), options).finish();
  INFO(detail::join(words, " "), " gave: ", outcome.err);
  CHECK(outcome.status == status);
  for (const std::string& fragment : fragments) CHECK_MESSAGE(mentions(outcome.err, fragment), fragment);
  return outcome;
}

std::string Workspace::array(const std::string& name, const Tensor& values) const {
  save_npy(*this / name, values);
  return *this / name;
}

std::string Workspace::model(const std::string& name, const Model& saved) const {
  saved.save(*this / name);
  return *this / name;
}

std::string Workspace::picture(const std::string& name, const Tensor& rgb, Size2D size) const {
  std::filesystem::create_directories((path() / detail::path_of(name)).parent_path());
  save_png(*this / name, cast(broadcast_to(rgb, {size.height, size.width, 3}), DType::uint8));
  return *this / name;
}

std::string Workspace::classes(const std::string& name, const Words& class_names) const {
  for (std::size_t label = 0; label < class_names.size(); ++label) {
    for (int i = 0; i < 4; ++i) {
      const Tensor rgb = full({3}, 10 * i);
      rgb.data<float>()[label % 3] = 250;
      picture(detail::text(name, '/', class_names[label], '/', i, ".png"), rgb);
    }
  }
  return *this / name;
}

Model line_model(const Optimizer& optimizer) {
  Sequential model{Input({1}), Dense(1, {.use_bias = false, .kernel_initializer = "ones"})};
  model.compile({.optimizer = optimizer, .loss = "mse"});
  return model;
}

Model channel_means() { return Sequential{Input({4, 4, 3}), GlobalAveragePooling2D()}; }

Model sum_and_gap() {
  const Symbolic a = Input({2}, {.name = "a"});
  const Symbolic b = Input({2}, {.name = "b"});
  const Symbolic gap = Dense(1, {.use_bias = false, .kernel_initializer = "ones", .name = "gap"})(Subtract()({a, b}));
  return {{a, b}, {Add({.name = "sum"})({a, b}), gap}};
}

}  // namespace oribi::testing
