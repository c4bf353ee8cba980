// Runs that repeat bit for bit, and that survive Ctrl-C, a kill and a full disk.
#ifndef _WIN32
#include <sched.h>
#include <sys/mount.h>
#endif

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <csignal>
#include <fstream>
#include <system_error>
#include <thread>

#include "examples/process.hpp"
#include "examples/tiny_data.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/model.hpp"
#include "oribi/safetensors.hpp"

using namespace oribi;
using namespace oribi::testing;

namespace {

std::vector<Tensor> saved_tensors(const std::string& path) {
  std::vector<Tensor> tensors;
  for (const auto& [name, tensor] : load_safetensors(path).tensors) tensors.push_back(tensor);
  return tensors;
}

std::ptrdiff_t file_count(const TemporaryFolder& folder) {
  return std::distance(std::filesystem::directory_iterator(folder.path()), {});
}

/// Epochs of one step, so that most of the time goes to saving.
Words brief_epochs(const std::string& path) {
  return {"--data", tiny_data(), "--json", "--limit", "10", "--val-limit", "1", "--save", path};
}

void check_failed_save(
    const TemporaryFolder& folder, const std::string& reason, const ProcessOptions& options,
    const std::function<void()>& after_first_save = [] {}) {
  const std::string path = folder / "m";
  succeed("cifar10_quick", brief_epochs(path) + Words{"--epochs", "1"});
  const std::string before = detail::read_file(path);
  after_first_save();
  const Outcome run = Process("cifar10_quick", brief_epochs(path) + Words{"--resume", path}, options).finish();
  CHECK(run.status == 1);
  CHECK_MESSAGE(mentions(run.err, detail::text(path, ": ", reason)), run.err);
  CHECK((detail::read_file(path) == before));
  CHECK(file_count(folder) == 1);
}

#ifndef _WIN32
/// A file system of 8 MiB that only this process and its children see.
class SmallDisk {
 public:
  explicit SmallDisk(std::string folder)
      : folder_(std::move(folder)),
        is_mounted_(unshare(CLONE_NEWNS) == 0 && mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
                    mount("tmpfs", folder_.c_str(), "tmpfs", 0, "size=8m") == 0) {}
  SmallDisk(const SmallDisk&) = delete;
  SmallDisk& operator=(const SmallDisk&) = delete;
  ~SmallDisk() {
    if (is_mounted_) umount(folder_.c_str());
  }

  bool is_mounted() const { return is_mounted_; }

 private:
  std::string folder_;
  bool is_mounted_;
};
#endif

}  // namespace

TEST_CASE("with augmentation, the saved bits depend on the seed, and not on threads, workers or a stop") {
  const TemporaryFolder folder;
  const auto train = [&](const Words& flags) {
    succeed("cifar10_cnn", Words{"--data", tiny_data(), "--deterministic", "--seed", "7", "--limit", "40",
                                 "--val-limit", "4", "--batch-size", "16", "--epochs", "2", "--save", folder / "m"} +
                               flags);
    return saved_tensors(folder / "m");
  };
  const std::vector<Tensor> first = train({"--workers", "0", "--threads", "1"});
  CHECK(load_model(folder / "m").count_params() == 1250858);
  CHECK(same_bits(train({"--workers", "0", "--threads", "1"}), first));
  CHECK(same_bits(train({"--workers", "1", "--threads", "2"}), first));
  CHECK(same_bits(train({"--workers", "3", "--threads", "1"}), first));
  CHECK_FALSE(same_bits(train({"--seed", "8"}), first));
  CHECK_FALSE(same_bits(train({"--no-augment"}), first));
  CHECK_FALSE(same_bits(train({"--epochs", "1"}), first));
  CHECK(same_bits(train({"--resume", folder / "m"}), first));

  // With no epochs left, --save still writes.
  std::filesystem::rename(folder.path() / "m", folder.path() / "done");
  CHECK(same_bits(train({"--resume", folder / "done"}), first));
}

TEST_CASE("Ctrl-C and SIGTERM save, and the resumed run ends as a straight one does") {
  const TemporaryFolder folder;
  const std::string path = folder / "my model";
  const Words flags{"--data",  tiny_data(), "--deterministic", "--json", "--batch-size", "4",
                    "--limit", "40",        "--val-limit",     "4"};
  Words resume;
  for (const int signal : {SIGINT, SIGTERM}) {
    Process process("cifar10_cnn", flags + Words{"--epochs", "1000000", "--save", path} + resume);
    // The first signal comes before any epoch has ended, unless the device is very quick.
    process.wait_for_text(signal == SIGINT ? "Data: " : "\"epoch\"");
    process.send(signal);
    const Outcome run = process.finish();
    REQUIRE_MESSAGE(run.status == 0, run.err);
    CHECK(mentions(run.err, detail::text("--save '", path, "' --resume '", path, "'\n")));
    resume = {"--resume", path};
  }
  const Words epochs{"--epochs", detail::text(load_model(path).optimizer().iterations() / 10 + 1)};
  const Outcome resumed = succeed("cifar10_cnn", flags + epochs + resume + Words{"--save", path});
  const Outcome straight = succeed("cifar10_cnn", flags + epochs + Words{"--save", folder / "straight"});
  CHECK(same_bits(saved_tensors(path), saved_tensors(folder / "straight")));
  for (const char* key : {"epoch", "loss", "accuracy", "val_loss"}) {
    CHECK(resumed.objects().back()[key] == straight.objects().back()[key]);
  }
}

TEST_CASE("whenever a run is killed, its checkpoint loads and holds every epoch that was reported") {
  const TemporaryFolder folder;
  const std::string path = folder / "m";
  Words resume;
  int killed_while_saving = 0;
  for (int moment = 0; moment < 12 || (killed_while_saving == 0 && moment < 40); ++moment) {
    Process process("cifar10_quick", brief_epochs(path) + Words{"--epochs", "1000000"} + resume);
    process.wait_for_text("\"epoch\"");
    if (moment % 2 == 0) process.wait_until([&] { return file_count(folder) > 1; });
    std::this_thread::sleep_for(std::chrono::microseconds(moment % 12 * (moment % 2 == 0 ? 400 : 3000)));
    process.send(kill_signal);
    const Outcome run = process.finish();
    REQUIRE(run.status == -kill_signal);
    killed_while_saving += file_count(folder) > 1 ? 1 : 0;
    CHECK(load_model(path).optimizer().iterations() >= run.objects().back()["epoch"].as_integer());
    resume = {"--resume", path};
  }
  CHECK(killed_while_saving > 0);
  succeed("cifar10_quick", brief_epochs(path) + resume);
  CHECK(file_count(folder) == 1);  // What the killed saves left is gone.
}

#ifdef _WIN32
TEST_CASE("a checkpoint that another program holds open is an error that keeps it") {
  const TemporaryFolder folder;
  std::ifstream reader;
  check_failed_save(folder, "", {}, [&] { reader.open(folder.path() / "m"); });
  MESSAGE("SKIPPED a full disk and a file-size limit: the tests cannot make either on Windows");
}
#else
TEST_CASE("a run that diverges is an error that keeps the previous checkpoint") {
  const TemporaryFolder folder;
  const std::string path = folder / "m";
  succeed("cifar10_quick", brief_epochs(path) + Words{"--epochs", "1"});
  const std::string before = detail::read_file(path);
  Model ruined = load_model(path);
  std::vector<Tensor> weights = ruined.get_weights();
  weights.back() = full(weights.back().shape(), std::nan(""));
  ruined.set_weights(weights);
  ruined.save(folder / "ruined");
  const Outcome run = Process("cifar10_quick", brief_epochs(path) + Words{"--resume", folder / "ruined"}).finish();
  CHECK(run.status == 1);
  CHECK_MESSAGE(mentions(run.err, "the loss is nan, so the model was not saved"), run.err);
  CHECK((detail::read_file(path) == before));
}

TEST_CASE("--save refuses the extension of another format before it trains") {
  const TemporaryFolder folder;
  const Outcome run = Process("cifar10_quick", brief_epochs(folder / "m.onnx")).finish();
  CHECK(run.status == 1);
  CHECK((mentions(run.err, "a .onnx file") && !mentions(run.err, "Training on")));
}

TEST_CASE("a file-size limit is an error that keeps the previous checkpoint") {
  check_failed_save(TemporaryFolder(), "File too large", {.file_size_limit = 1 << 20});
}

TEST_CASE("a full disk is an error that keeps the previous checkpoint") {
  const TemporaryFolder folder;
  const SmallDisk disk(folder.text());  // Room for one checkpoint of 5.3 MiB, but not for two.
  if (disk.is_mounted()) {
    check_failed_save(folder, "No space left on device", {});
  } else {
    MESSAGE("SKIPPED: cannot mount a small file system here: ", std::generic_category().message(errno));
  }
}
#endif
