#include "training/models.hpp"

namespace oribi::testing {

TEST_CASE("a printed step names the rule of each optimizer") {
  const std::vector<std::pair<std::string, Optimizer>> rules{{"sgd", SGD()},
                                                             {"adam", Adam()},
                                                             {"adadelta", Adadelta()},
                                                             {"rmsprop", RMSprop()},
                                                             {"amsgrad", Adam({.amsgrad = true})},
                                                             {"adagrad", Adagrad()},
                                                             {"centered_rmsprop", RMSprop({.centered = true})}};
  for (const auto& [name, optimizer] : rules) {
    const std::string printed = line_model(1, optimizer).training_graph(column({1}), column({2})).to_string();
    CHECK(printed.find("optimizer_update[" + name + "]") != std::string::npos);
  }
}

}  // namespace oribi::testing
