// Shows that compiling is near linear in depth: ten times the layers take at most fifteen times the CPU time, up to the
// first step of fit and for the first prediction.
//
//   depth [NET...]
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <functional>
#include <iomanip>
#include <iostream>
#include <limits>
#include <map>
#include <oribi/oribi.hpp>

namespace {

using namespace oribi;

constexpr int shallow = 400;
constexpr double most_ratio = 15;

struct Net {
  Shape sample;
  int block_layers;
  std::function<Symbolic(const Symbolic&)> block;
};

std::map<std::string, Net> nets() {
  return {
      {"dense", {{16}, 1, [](const Symbolic& x) { return Dense(16, {.activation = "tanh"})(x); }}},
      {"batch_norm",
       {{16}, 4, [](const Symbolic& x) { return Dropout(0.1)(ReLU()(BatchNormalization()(Dense(16)(x)))); }}},
      {"residual",
       {{4, 16},
        4,
        [](const Symbolic& x) {
          return Add()({x, Dense(16)(Dense(32, {.activation = "gelu"})(LayerNormalization()(x)))});
        }}},
      {"convolutions",
       {{6, 6, 4},
        4,
        [](const Symbolic& x) { return ReLU()(BatchNormalization()(Conv2D(4, 3)(ZeroPadding2D(1)(x)))); }}},
      {"shared", {{16}, 1, [layer = Dense(16, {.activation = "tanh"})](const Symbolic& x) { return layer(x); }}},
      {"maps", {{16}, 2, [](const Symbolic& x) { return Activation("tanh")(Rescaling(1.01)(x)); }}},
  };
}

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

/// Up to the first step from the start, or of the first prediction alone.
double seconds_for(const Net& net, int layers, bool trains) {
  const Tensor batch = Random(1).normal_tensor(net.sample.insert(0, 8));
  double start = cpu_seconds();
  const Symbolic input = Input(net.sample);
  Symbolic x = Dense(net.sample[-1])(input);
  for (int count = 0; count < layers; count += net.block_layers) x = net.block(x);
  Model model(input, x);
  if (trains) {
    model.compile({.optimizer = "adam", .loss = "mse"});
    model.fit(batch, batch, {.verbose = 0});
  } else {
    start = cpu_seconds();
    model.predict(batch);
  }
  return cpu_seconds() - start;
}

/// In a child, since a heap that earlier models have left in pieces is slower. A tiny model pays for starting up.
double seconds_in_new_process(const Net& net, int layers, bool trains) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw Error("cannot make a pipe");
  double seconds = 0;
  if (fork() == 0) {
    seconds_for(net, 4, trains);
    seconds = seconds_for(net, layers, trains);
    _exit(write(ends[1], &seconds, sizeof(seconds)) < 0 ? 1 : 0);
  }
  close(ends[1]);
  const bool has_answered = read(ends[0], &seconds, sizeof(seconds)) == sizeof(seconds);
  close(ends[0]);
  wait(nullptr);
  if (!has_answered) throw Error("a measurement failed");
  return seconds;
}

/// By the best of five.
bool is_near_linear(const Net& net, bool trains) {
  double few = std::numeric_limits<double>::infinity();
  double many = few;
  for (int round = 0; round < 5; ++round) {
    few = std::min(few, seconds_in_new_process(net, shallow, trains));
    many = std::min(many, seconds_in_new_process(net, 10 * shallow, trains));
  }
  std::cout << (trains ? "  build, compile and one step: " : "  first prediction: ") << few * 1e3 << " and "
            << many * 1e3 << " ms, ratio " << many / few << '\n';
  return many <= most_ratio * few;
}

}  // namespace

int main(int argc, char** argv) try {
  configure({.device = "cpu", .threads = 1});  // Idle threads spin, which would count.
  const std::vector<std::string> named(argv + 1, argv + argc);
  for (const std::string& name : named) {
    if (!nets().contains(name)) throw Error("there is no net '" + name + "'");
  }
  std::cout << std::fixed << std::setprecision(1);
  bool passes = true;
  for (const auto& [name, net] : nets()) {
    if (!named.empty() && std::ranges::count(named, name) == 0) continue;
    std::cout << name << ", " << shallow << " and " << 10 * shallow << " layers\n";
    for (const bool trains : {true, false}) passes = is_near_linear(net, trains) && passes;
  }
  return passes ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "depth: " << error.what() << "\n";
  return 2;
}
