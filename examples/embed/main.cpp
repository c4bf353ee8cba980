// embed MODEL [INPUT.npy]: several threads share one model, and each predicts samples into the program's own buffer.
#include <cstdint>
#include <exception>
#include <future>
#include <iostream>
#include <oribi/oribi.hpp>
#include <vector>

namespace {

constexpr std::int64_t thread_count = 4;

/// One line for each sample.
void print_predictions(const oribi::Model& model, const oribi::Tensor& samples) {
  const std::int64_t count = samples.shape()[0];
  const oribi::Shape one_output = model.predict(samples.rows(0, 1)).shape().erase(0);
  std::vector<float> buffer(count * one_output.size());
  const oribi::Tensor outputs = oribi::Tensor::wrap(buffer.data(), one_output.insert(0, count));

  std::vector<std::future<void>> workers(thread_count);
  for (std::int64_t first = 0; first < thread_count; ++first) {
    workers[first] = std::async(std::launch::async, [&, first] {
      for (std::int64_t i = first; i < count; i += thread_count) {
        model.predict_into(samples.rows(i, i + 1), outputs.rows(i, i + 1));
      }
    });
  }
  for (std::future<void>& worker : workers) worker.get();

  for (std::int64_t i = 0; i < std::ssize(buffer); ++i) {
    std::cout << buffer[i] << ((i + 1) % one_output.size() == 0 ? '\n' : ' ');
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2 && argc != 3) {
    std::cerr << "usage: embed MODEL [INPUT.npy]\nWithout an input, it predicts for one sample of zeros.\n";
    return 2;
  }
  try {
    oribi::ignore_user_settings();  // Or floatX=float64 there would not fit the buffer.
    const oribi::Model model = oribi::load_model(argv[1]);
    print_predictions(model,
                      argc == 3 ? oribi::load_npy(argv[2]) : oribi::zeros(model.input_shape().erase(0).insert(0, 1)));
  } catch (const std::exception& error) {
    std::cerr << "embed: " << error.what() << "\n";
    return 1;
  }
}
