// Where settings come from, and that the commands obey them.
#include <regex>

#include "cli/program.hpp"

namespace oribi::testing {
namespace {

/// A user with a home folder of their own.
struct User {
  Workspace home;
  ProcessOptions options{{{"HOME", home / ""},
                          {"USERPROFILE", home / ""},
                          {"XDG_CONFIG_HOME", home / "config"},
                          {"APPDATA", home / "config"},
                          {"ORIBIRC", ""}}};

  User(const std::string& file, const std::string& flags) {
    detail::write_file(home.path() / ".oribirc", file);
    options.environment["ORIBI_FLAGS"] = flags;
  }

  Outcome run(const Words& words) const {
    Outcome outcome = Process(Words{"oribi"} + words, options).finish();
    REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
    return outcome;
  }

  /// Such as "2 from ORIBI_FLAGS".
  std::string setting(const std::string& name, const Words& flags = {}) const {
    const Config entry = run(Words{"config", "--json"} + flags).objects().at(0)[name];
    return entry["value"].as_string() + " from " + entry["from"].as_string();
  }
};

TEST_CASE("a flag wins over ORIBI_FLAGS, that over ~/.oribirc, and that over the config folder and the default") {
  User user("\xEF\xBB\xBF[global]\r\nthreads = 3\r\nprecision = tf32\r\n[lib]\r\ncnmem = 512\r\n",
            "threads=1,threads=2,lib.cnmem=0.5,device=gpu7");
  std::filesystem::create_directories(user.home.path() / "config" / "oribi");
  detail::write_file(user.home.path() / "config" / "oribi" / "oribirc", "precision = bf16\ncudnn = off\n");
  CHECK(user.setting("threads", {"--threads", "5"}) == "5 from command line");
  CHECK(user.setting("threads") == "2 from ORIBI_FLAGS");
  CHECK(user.setting("precision") == "tf32 from " + user.home / ".oribirc" + ":3");
  CHECK(user.setting("cudnn").starts_with("off from " + user.home / "config"));
  CHECK(user.setting("memory_fraction") == "0.5 from ORIBI_FLAGS (lib.cnmem)");
  CHECK(user.setting("memory_limit") == "0 from default");
  CHECK(mentions(user.run({"config"}).out, "\ndevice                         cuda:7   ORIBI_FLAGS\n"));

  user.options.environment["ORIBIRC"] = "none";
  CHECK(user.setting("precision") == "fp32 from default");
  user.options.environment["ORIBIRC"] = user.home / "other";
  check_refused({"config"}, 1, {"cannot read", "other"}, user.options);
  detail::write_file(user.home.path() / "other", "floatX = float64");
  CHECK(user.setting("floatX") == "float64 from " + user.home / "other" + ":1");
  CHECK(user.setting("precision") == "fp32 from default");
}

TEST_CASE("a fault in the settings stops a command, and a missing device only one that would use it") {
  const User user("device = cuda:99\nmode = FAST_RUN\n", "");
  const std::string model = user.home.model("line.safetensors", line_model(SGD()));
  const std::string x = user.home.array("x.npy", ones({2, 1}));
  const Outcome refused = Process(Words{"oribi", "predict", model, x}, user.options).finish();
  CHECK(refused.status == 1);
  CHECK(mentions(refused.err, ".oribirc:1: cannot use device 'cuda:99'"));
  CHECK(mentions(user.run({"predict", model, x, "--device", "cpu"}).err,
                 ".oribirc:2: oribi has no use for Theano's mode"));

  const User careless("", "floatZ=float64");
  check_refused({"config"}, 1, {"ORIBI_FLAGS", "did you mean floatX?"}, careless.options);
  check_refused({"predict", model, x}, 1, {"did you mean floatX?"}, careless.options);
  check_refused({"config", "--memory-fraction", "2"}, 2, {"--memory-fraction"});
  check_refused({"config", "--floatx", "half"}, 2, {"float32, float64"});
}

TEST_CASE("the commands compute in float64 and keep to a memory limit, when the settings say so") {
  const std::string device = "device = " + settings().device + "\n";
  const User user(device, "floatX=float64");
  const std::string model = user.home.model("line.safetensors", line_model(SGD({.learning_rate = 0.25})));
  const std::string x = user.home.array("x.npy", ones({1, 1}));
  const std::string y = user.home.array("y.npy", Tensor({1, 1}, {1 + 0x1p-40}, DType::float64));
  const std::string trained = user.home / "trained.safetensors";
  user.run({"train", "--model", model, "--x", x, "--y", y, "--epochs", "1", "--save", trained});
  user.run({"predict", trained, x, "--output", user.home / "out.npy"});
  CHECK(same_bits(load_npy(user.home / "out.npy"), ones({1, 1})));
  const ScopedSettings wide({.floatx = DType::float64});
  check_values(load_model(trained).weights().at(0), {1 + 0x1p-41}, 0);

  const User limited(device, "memory_limit=1");
  check_refused({"predict", model, x}, 1, {"memory limit of 1 bytes"}, limited.options);
}

TEST_CASE("a batch size that a command names for a memory limit fits the whole command") {
  const Workspace files;
  // Large weights, which prediction packs, and large inputs.
  Sequential net{
      Input({128, 128, 3}), Conv2D(16, 3), MaxPooling2D(8), Flatten(), Dense(300), Dense(2, {.activation = "softmax"})};
  net.compile({.optimizer = "sgd", .loss = "sparse_categorical_crossentropy"});
  const std::string model = files.model("net.safetensors", net);
  const Words data{"--x", files.array("x.npy", ones({33, 128, 128, 3}, DType::uint8)), "--y",
                   files.array("y.npy", zeros({33}, DType::int32))};
  int named = 0;
  for (const Words& command : {Words{"evaluate", model} + data, Words{"bench", model, "--steps", "1"}}) {
    for (const char* limit : {"13M", "15M", "18M", "24M"}) {
      const auto run = [&](const std::string& size) {
        return Process(oribi_command(command + Words{"--memory-limit", limit, "--batch-size", size})).finish();
      };
      const std::string error = run("32").err;
      std::smatch size;
      INFO(command.front(), " in ", limit, ": ", error);
      if (error.find("not even") != std::string::npos) CHECK(run("1").status == 1);
      if (!std::regex_search(error, size, std::regex("batch size of (\\d+) would fit in place"))) continue;
      CHECK(run(size[1]).status == 0);
      ++named;
    }
  }
  CHECK(named > 0);
}

}  // namespace
}  // namespace oribi::testing
