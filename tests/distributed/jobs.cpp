// Starts jobs with mpirun, as a user does.
#include <algorithm>
#include <csignal>
#include <iostream>

#include "examples/process.hpp"
#include "examples/tiny_data.hpp"
#include "oribi/detail/files.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/oribi.hpp"

namespace oribi::testing {
namespace {

std::string built(const std::string& program) { return detail::path_text(detail::binary_directory() / ".." / program); }

/// Lets Open MPI run as root and with more ranks than cores, and keeps it off the network.
ProcessOptions on_this_machine() {
  return {.environment = {{"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                          {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
                          {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                          {"OMPI_MCA_mpi_yield_when_idle", "1"},
                          {"OMPI_MCA_pml", "ob1"},
                          {"OMPI_MCA_btl", "self,vader"},
                          {"OMPI_MCA_oob_tcp_if_include", "lo"},
                          {"NCCL_SOCKET_IFNAME", "lo"},
                          {"NCCL_IB_DISABLE", "1"}}};
}

/// A job that hangs ends with status 110.
Words mpirun(int ranks) { return {"/usr/bin/env", "mpirun", "--timeout", "300", "-n", detail::text(ranks)}; }

Outcome run_job(const Words& command) {
  Outcome outcome = Process(command, on_this_machine()).finish();
  REQUIRE_MESSAGE(outcome.status == 0, outcome.out, outcome.err);
  return outcome;
}

Words own_cases(const std::string& filter) {
  return {built("tests/distributed_test"), "--no-skip", "--no-colors", filter};
}

/// The example has neither dropout nor batch normalization. Its last batch has 2 samples.
Words quick_example(const std::string& file, int epochs) {
  return Words{built("examples/cifar10_quick"), "--device", settings().device, "--precision", "fp32", "--json"} +
         Words{"--data", tiny_data(), "--limit", "16", "--val-limit", "4", "--batch-size", "7"} +
         Words{"--save", file, "--epochs", detail::text(epochs)};
}

/// Adam divides by a gradient's size, so a weight whose gradient is all rounding error may differ by a whole step.
void check_same_model(const std::string& file, const std::string& expected_file) {
  const Model model = load_model(file);
  const Model expected = load_model(expected_file);
  CHECK(model.optimizer().iterations() == expected.optimizer().iterations());
  for (std::size_t i = 0; i < expected.weights().size(); ++i) {
    CHECK(mean(abs(model.weights()[i] - expected.weights()[i])).item() < 1e-6);
  }
}

/// Goes on from `file` for one more epoch, and compares with one process that was never stopped.
void check_resumes(const TemporaryFolder& folder, const std::string& file, const Words& launcher) {
  const int epochs = static_cast<int>(load_model(file).optimizer().iterations()) / 3 + 1;
  const Outcome rest = run_job(launcher + quick_example(file, epochs) + Words{"--distributed", "--resume", file});
  const Outcome alone = run_job(quick_example(folder / "alone", epochs));
  REQUIRE(rest.objects().size() == 1);
  CHECK(rest.objects()[0]["loss"].as_number() ==
        doctest::Approx(alone.objects().back()["loss"].as_number()).epsilon(1e-4));
  check_same_model(file, folder / "alone");
}

/// Each rank first writes its process's number to a file in `folder` that is named after the rank.
Words noting_ids(const TemporaryFolder& folder) {
  return {"sh", "-c", R"(echo $$ > "$0/$OMPI_COMM_WORLD_RANK" && exec "$@")", detail::path_text(folder.path())};
}

/// Trains until there is a checkpoint, and then sends rank 1 the signal.
Outcome signal_one_rank(const TemporaryFolder& folder, const std::string& file, int ranks, int signal) {
  Process job(mpirun(ranks) + noting_ids(folder) + quick_example(file, 100000) + Words{"--distributed"},
              on_this_machine());
  job.wait_for_text("\"epoch\":1,");
  REQUIRE(kill(std::stoi(detail::read_file(folder.path() / "1")), signal) == 0);
  return job.finish();
}

}  // namespace

TEST_CASE("two and three ranks pass the cases for each rank") {
  for (const int ranks : {2, 3}) {
    const Outcome outcome = run_job(mpirun(ranks) + own_cases("-ts=on each rank"));
    CHECK(!mentions(outcome.out, " 0 passed"));
  }
}

TEST_CASE("a rank for each GPU passes them") {
  if (default_device().is_cpu()) {
    MESSAGE("SKIPPED: it needs a GPU");
    return;
  }
  const auto is_cuda = [](const DeviceInfo& device) { return device.name.starts_with("cuda"); };
  const int gpus = std::max(static_cast<int>(std::ranges::count_if(list_devices(), is_cuda)), 1);
  const Outcome outcome = run_job(mpirun(gpus) + own_cases("-ts=on each rank"));
  if (mentions(outcome.err, "through the host")) MESSAGE("SKIPPED the sums by NCCL, which was not used");
}

TEST_CASE("NCCL sums between two ranks that it takes for two machines") {
  if (!settings().device.starts_with("cuda")) {
    MESSAGE("SKIPPED: it needs a CUDA GPU");
    return;
  }
  const Words own_host{"sh", "-c", R"(NCCL_HOSTID=host$OMPI_COMM_WORLD_RANK exec "$@")", "sh"};
  const Outcome outcome = run_job(mpirun(2) + own_host + own_cases("-ts=on each rank"));
  if (mentions(outcome.err, "through the host")) MESSAGE("SKIPPED: NCCL was not used");
}

TEST_CASE("an example prints once, and trains as one process does") {
  const TemporaryFolder folder;
  const Outcome alone = run_job(quick_example(folder / "alone", 2));
  const Outcome shared = run_job(mpirun(3) + quick_example(folder / "shared", 2) + Words{"--distributed"});
  REQUIRE(shared.objects().size() == 2);
  CHECK(alone.objects()[1]["ranks"].as_integer() == 1);
  CHECK(shared.objects()[1]["ranks"].as_integer() == 3);
  for (const char* key : {"loss", "accuracy", "val_loss", "val_accuracy"}) {
    CHECK(shared.objects()[1][key].as_number() == doctest::Approx(alone.objects()[1][key].as_number()).epsilon(1e-4));
  }
  CHECK(mentions(shared.err, "3 ranks, with gradients summed by"));
  CHECK(shared.err.find("Data: ") == shared.err.rfind("Data: "));
  check_same_model(folder / "shared", folder / "alone");
}

TEST_CASE("oribi train shares its work too") {
  const TemporaryFolder folder;
  Sequential model{Input({4}), Dense(2)};
  model.compile({.optimizer = "sgd", .loss = "mse"});
  model.save(folder / "start");
  save_npy(folder / "x.npy", Random(1).normal_tensor({9, 4}));
  save_npy(folder / "y.npy", Random(2).normal_tensor({9, 2}));
  const Words train = Words{built("oribi"), "train", "--device", settings().device, "--model", folder / "start"} +
                      Words{"--x", folder / "x.npy", "--y", folder / "y.npy", "--batch-size", "4", "--json", "--save"};
  run_job(train + Words{folder / "alone"});
  const Outcome shared = run_job(mpirun(2) + train + Words{folder / "shared", "--distributed"});
  REQUIRE(shared.objects().size() == 1);
  CHECK(shared.objects()[0]["ranks"].as_integer() == 2);
  check_same_model(folder / "shared", folder / "alone");
}

TEST_CASE("a killed rank fails the job, which resumes with another number of ranks") {
  const TemporaryFolder folder;
  const std::string file = folder / "model";
  CHECK(signal_one_rank(folder, file, 3, SIGKILL).status == 128 + SIGKILL);
  check_resumes(folder, file, mpirun(2));
}

TEST_CASE("a stop signal to any rank saves, and tells how to go on") {
  const TemporaryFolder folder;
  const std::string file = folder / "model";
  const Outcome stopped = signal_one_rank(folder, file, 2, SIGINT);
  CHECK(stopped.status == 0);
  CHECK_MESSAGE(mentions(stopped.err, "To go on:\n  mpirun -n 2 "), stopped.err);
  check_resumes(folder, file, mpirun(1));
}

TEST_CASE("a rank that leaves the others waiting fails the job, even with status 0") {
  for (const char* name : {"-tc=one rank throws", "-tc=one rank ends before fit"}) {
    const Outcome outcome = Process(mpirun(2) + own_cases(name), on_this_machine()).finish();
    CHECK_MESSAGE(outcome.status == 1, outcome.err);
    CHECK_MESSAGE(mentions(outcome.out, "SUCCESS!"), outcome.out);
    CHECK_MESSAGE(!mentions(outcome.out, "is NOT correct"), outcome.out);
  }
}

TEST_CASE("a job spans two network namespaces") {
  const TemporaryFolder folder;
  const Words launcher{fixture("../distributed/two-namespaces")};
  const Outcome outcome =
      Process(launcher + quick_example(folder / "shared", 2) + Words{"--distributed"}, on_this_machine()).finish();
  if (outcome.status == 77) {
    MESSAGE("SKIPPED: no network namespaces can be made here: ", outcome.err);
    return;
  }
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  run_job(quick_example(folder / "alone", 2));
  check_same_model(folder / "shared", folder / "alone");
  const std::string lead = "bytes over the link: ";
  const std::int64_t steps = 6;
  CHECK(std::stoll(outcome.err.substr(outcome.err.rfind(lead) + lead.size())) >
        steps * load_model(folder / "alone").count_params() * 4);
}

TEST_CASE("without its module, --distributed is a clear error, and nothing else needs MPI") {
  const TemporaryFolder folder;
  std::filesystem::copy_file(built("examples/cifar10_quick"), folder.path() / "example");
  const Outcome outcome =
      Process(Words{folder / "example", "--distributed"}, {.environment = {{"ORIBI_MODULE_PATH", ""}}}).finish();
  CHECK(outcome.status == 1);
  CHECK_MESSAGE(mentions(outcome.err, "distributed training needs the module liboribi_mpi.so"), outcome.err);
  CHECK(!mentions(run_job({"/usr/bin/env", "ldd", built("oribi"), built("examples/cifar10_quick")}).out, "libmpi"));
}

}  // namespace oribi::testing
