// Each bad input ends an example with a message that names the cause, and with status 2 for usage or else 1.
#include <filesystem>

#include "examples/process.hpp"
#include "examples/tiny_data.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/layers.hpp"
#include "oribi/model.hpp"

using namespace oribi;
using namespace oribi::testing;

namespace {

/// On the CPU unless the flags say otherwise: the device plays no part, and opening a GPU is slow.
void check_refusal(const Words& flags, int status, const Words& fragments, const ProcessOptions& options = {}) {
  const Words usual{"--device", "cpu", "--data", tiny_data(), "--json", "--epochs", "1"};
  const Outcome run = Process("mnist_cnn", usual + flags, options).finish();
  INFO(detail::join(flags, " "), " gave: ", run.err);
  CHECK(run.status == status);
  CHECK(run.out.empty());
  CHECK(mentions(run.err, "mnist_cnn: "));
  for (const std::string& fragment : fragments) CHECK_MESSAGE(mentions(run.err, fragment), fragment);
}

}  // namespace

TEST_CASE("bad usage") {
  check_refusal({"--epoch", "3"}, 2, {"unknown flag '--epoch'", "--help"});
  check_refusal({"train"}, 2, {"'train'"});
  check_refusal({"--save"}, 2, {"--save needs a value"});
  check_refusal({"--save", "--json"}, 2, {"--save needs a value"});
  check_refusal({"--data="}, 2, {"--data needs a value"});
  check_refusal({"--json=no"}, 2, {"--json", "'no'"});
  for (const char* number : {"0", "-1", "1.5", "3x", " 3", "1e3", "99999999999999999999"}) {
    check_refusal({"--batch-size", number}, 2, {"--batch-size", detail::text('\'', number, '\'')});
  }
  for (const char* size : {"0", "-1G", "G", "1X", "1GG", "nan", "inf", "1e9", "9999999999T"}) {
    check_refusal({"--memory-limit", size}, 2, {"--memory-limit", size});
  }
  check_refusal({"--device", "gpu"}, 2, {"'gpu'", "cuda"});
  check_refusal({"--cudnn", "yes"}, 2, {"'yes'", "auto, on, off"});
  check_refusal({"--precision", "fp8"}, 2, {"'fp8'", "tf32"});
  check_refusal({"--compare", "--save", "m"}, 2, {"--compare", "--save"});
  check_refusal({"--resume", "m", "--report", "./m"}, 2, {"overwrite"});
}

TEST_CASE("--device cuda without a GPU") {
  check_refusal({"--device", "cuda"}, 1, {"cannot use device 'cuda'"}, {.environment = {{"CUDA_VISIBLE_DEVICES", ""}}});
}

TEST_CASE("no memory left") {
  check_refusal({"--device", settings().device, "--memory-limit", "4M"}, 1, {"memory", "4.0 MiB"});
}

TEST_CASE("missing, truncated, swapped and mislabelled data") {
  const TemporaryFolder folder;
  const Words data{"--data", folder.text()};
  check_refusal(data, 1, {folder / "mnist"});

  write_tiny_idx(folder.path() / "mnist");
  const std::string path = folder / "mnist/train-labels-idx1-ubyte";
  const std::string labels = detail::read_file(path);
  const auto check_contents = [&](const std::string& contents, const std::string& cause) {
    detail::write_file(path, contents);
    check_refusal(data, 1, {path, cause});
  };
  check_contents(labels.substr(0, labels.size() - 1), "truncated");
  check_contents(labels.substr(0, labels.size() - 1) + static_cast<char>(77), "77");
  check_contents(detail::read_file(folder / "mnist/t10k-labels-idx1-ubyte"), "30 labels");
  check_contents(detail::read_file(folder / "mnist/train-images-idx3-ubyte"), "images");
  std::filesystem::remove(detail::path_of(path));
  check_refusal(data, 1, {"missing", "train-labels-idx1-ubyte"});
}

TEST_CASE("a checkpoint that is missing, damaged or of another net") {
  const TemporaryFolder folder;
  const std::string path = folder / "m.safetensors";
  check_refusal({"--resume", path}, 1, {path});
  Sequential{Input({32, 32, 3}), Flatten()}.save(path);
  check_refusal({"--resume", path}, 1, {path, "32, 32, 3", "28, 28, 1"});
  Sequential other{Input({28, 28, 1}), Dense(2)};
  other.save(path);
  check_refusal({"--resume", path}, 1, {path, "1 layers", "9"});
  while (other.layers().size() < 9) other.add(Dense(2));
  other.save(path);
  check_refusal({"--resume", path}, 1, {path, "Dense", "Rescaling"});

  std::string bytes = detail::read_file(path);
  bytes.back() = static_cast<char>(~bytes.back());
  detail::write_file(path, bytes);
  check_refusal({"--resume", path, "--save", path}, 1, {path, "damaged"});
  CHECK(detail::read_file(path) == bytes);
  detail::write_file(path, bytes.substr(0, bytes.size() / 2));
  check_refusal({"--resume", path}, 1, {path});
}

TEST_CASE("a file that cannot be written is refused before the data is even read") {
  const TemporaryFolder folder;
  const Words no_data{"--data", folder / "nothing"};
  check_refusal(no_data + Words{"--save", folder / "no/m"}, 1, {folder / "no/m"});
  check_refusal(no_data + Words{"--save", folder.text()}, 1, {"not a regular file"});
  check_refusal(no_data + Words{"--save", folder / "m.keras"}, 1, {"m.keras", ".safetensors"});
  check_refusal(no_data + Words{"--report", folder / "no/r.html"}, 1, {folder / "no/r.html"});
  CHECK(std::filesystem::is_empty(folder.path()));
}
