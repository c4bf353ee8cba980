// app MODEL RESULTS: a user's program, which checks the predictions that are recorded in RESULTS.
#include <iostream>
#include <oribi/oribi.hpp>

namespace {

class Doubling : public oribi::Layer {
 protected:
  oribi::Tensor call(const oribi::Tensor& x, bool /*training*/) override { return x * 2; }
};

bool catches_errors() {
  try {
    oribi::load_model("no such file");
  } catch (const oribi::Error&) {
    return true;
  }
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const oribi::Model model = oribi::load_model(argv[1]);
  const auto recorded = oribi::load_safetensors(argv[2]).tensors;
  const double error = max(abs(model.predict(recorded.at("x")) - recorded.at("predictions"))).item();
  const oribi::Sequential own{oribi::Input({1}), Doubling()};
  const double doubled = own.predict(oribi::full({1, 1}, 21)).item();
  if (error < 1e-4 && doubled == 42 && catches_errors()) return 0;
  std::cerr << "the largest error is " << error << ", and twice 21 is " << doubled << "\n";
  return 1;
}
