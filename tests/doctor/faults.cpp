// Each set-up failure, as the doctor reports it and as the library's own error.
#include <filesystem>
#include <functional>

#include "doctor/staged_machine.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/device.hpp"
#include "oribi/oribi.hpp"

namespace oribi::testing {
namespace {

struct Fault {
  std::string name;
  std::function<void(StagedMachine&)> stage;
  std::string subject;
  std::string status;
  Texts parts;  ///< Of the cause and the fix.
};

std::function<void(StagedMachine&)> with_library(const std::string& name, const std::string& settings) {
  return [=](StagedMachine& machine) { machine.install(name, settings); };
}

std::function<void(StagedMachine&)> without(const std::string& name) {
  return [=](StagedMachine& machine) { machine.remove(name); };
}

std::function<void(StagedMachine&)> with_variable(const std::string& name, const std::string& value) {
  return [=](StagedMachine& machine) { machine.environment[name] = value; };
}

/// Needs all that a GPU has.
detail::ChildResult train_on_gpu(const StagedMachine& machine) {
  return machine.oribi(
      {"bench", fixture("models/version_2_interrupted.safetensors"), "--train", "--device", "cuda", "--cudnn", "on"});
}

void check_faults(const std::vector<Fault>& faults) {
  for (const Fault& fault : faults) {
    INFO(fault.name);
    StagedMachine machine;
    fault.stage(machine);
    const Config report = machine.doctor({"--require", "cudnn"});
    CHECK(!report["ok"].as_bool());
    check_finding(report, fault.subject, fault.status, fault.parts);
    const detail::ChildResult training = train_on_gpu(machine);
    CHECK(training.status == 1);
    check_mentions(training.err, fault.parts);
  }
}

const std::string driver = "NVIDIA driver";

std::vector<Fault> driver_faults() {
  const auto no_driver = [](const std::string& marker) {
    return [=](StagedMachine& machine) {
      machine.remove_driver();
      machine.write("root/" + marker);
    };
  };
  const auto no_card = [](StagedMachine& machine) {
    machine.remove_driver();
    machine.write("root/sys/bus/pci/devices/0000:01:00.0/vendor", "0x1002\n");
  };
  const auto half_upgraded = [](const std::string& settings) {
    return [=](StagedMachine& machine) {
      machine.write("root/proc/driver/nvidia/version",
                    "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  575.51\n");
      machine.install("lib/libcuda.so.1", settings);
    };
  };
  const auto unloaded = [](StagedMachine& machine) {
    machine.remove("root/proc");
    machine.install("lib/libcuda.so.1", "init 100");
  };
  const auto in_stubs = [](StagedMachine& machine) {
    machine.install("stubs/libcuda.so.1", "init 3");
    machine.environment["LD_LIBRARY_PATH"] = machine.path("stubs");
  };
  const auto with_driver = [](const std::string& settings) { return with_library("lib/libcuda.so.1", settings); };
  const auto hidden = [](const std::string& value) { return with_variable("CUDA_VISIBLE_DEVICES", value); };
  const Texts versions{"module is 575.51", "library is 580.65.06", "reboot", "reinstall"};
  return {
      {"no driver", no_driver("other"), driver, "error", {"NVIDIA card, but no NVIDIA driver", "reboot", "the CPU"}},
      {"no card", no_card, driver, "note", {"no NVIDIA driver", "no NVIDIA card"}},
      {"Docker", no_driver(".dockerenv"), driver, "note", {"container", "--gpus all", "NVIDIA Container Toolkit"}},
      {"Podman", no_driver("run/.containerenv"), driver, "note", {"container", "--gpus all"}},
      {"no library",
       [](StagedMachine& machine) { machine.write("lib/libcuda.so.1"); },
       driver,
       "error",
       {"does not load"}},
      {"no kernel module", unloaded, driver, "error", {"kernel module is not loaded", "reboot"}},
      {"a stub",
       with_library("first/libcuda.so.1", "init 34"),
       driver,
       "error",
       {"stub", "/first from LD_LIBRARY_PATH"}},
      {"a folder of stubs", in_stubs, driver, "error", {"/stubs from LD_LIBRARY_PATH"}},
      {"an old driver", with_driver("cuda 12040"), driver, "error", {"too old", "CUDA 12.4", "580"}},
      {"an old driver that refuses", with_driver("cuda 11080 init 35"), driver, "error", {"CUDA 11.8", "580"}},
      {"half upgraded", half_upgraded("init 803"), driver, "error", versions},
      {"half upgraded, by another code", half_upgraded("init 999"), driver, "error", versions},
      {"forward compatibility", with_driver("init 804"), driver, "error", {"half upgraded", "reboot"}},
      {"an unknown fault", with_driver("init 999"), driver, "error", {"error 999", "reboot"}},
      {"an old card",
       with_driver("capability 52 cuda 12020"),
       driver,
       "error",
       {"Stand-in 980", "5.2", "--device opencl"}},
      {"hidden by nothing", hidden(""), driver, "error", {"CUDA_VISIBLE_DEVICES is set to ''", "unset it", "0..1"}},
      {"hidden by -1", hidden("-1"), driver, "error", {"set to '-1'", "0..1"}},
      {"hidden by 2", hidden("2"), driver, "error", {"set to '2'", "0..1"}},
  };
}

TEST_CASE("faults of the driver are named") {
  check_faults(driver_faults());
  const auto none_to_hide = [](StagedMachine& machine) {
    machine.environment["CUDA_VISIBLE_DEVICES"] = "";
    machine.install("lib/libnvidia-ml.so.1", "cards 0");
  };
  check_faults({{"none to hide", none_to_hide, driver, "error", {"finds no GPU"}}});
}

TEST_CASE("the real CUDA module's errors name the driver's faults too" *
          doctest::skip(!std::filesystem::exists(detail::binary_directory() / "../lib/oribi/liboribi_cuda.so"))) {
  for (const Fault& fault : driver_faults()) {
    INFO(fault.name);
    StagedMachine machine;
    fault.stage(machine);
    machine.environment["ORIBI_MODULE_PATH"] = detail::binary_directory() / "../lib/oribi";
    check_mentions(train_on_gpu(machine).err, fault.parts);
  }
}

TEST_CASE("faults of a card are named") {
  const auto full = [](StagedMachine& machine) {
    machine.environment["STAND_IN_FAULT"] = "full";
    machine.install("lib/libnvidia-ml.so.1", "free 40");
  };
  const auto old = [](StagedMachine& machine) {
    machine.environment["STAND_IN_FAULT"] = "no_code";
    machine.install("lib/libcuda.so.1", "capability 52");
  };
  check_faults({
      {"no code",
       with_variable("STAND_IN_FAULT", "no_code"),
       "cuda:0",
       "error",
       {"code for 90a", "CUDA_ARCHITECTURES=86"}},
      {"PTX that is too new",
       with_variable("STAND_IN_FAULT", "new_ptx"),
       "cuda:0",
       "error",
       {"only PTX", "a driver for CUDA 93.0", "CUDA_ARCHITECTURES=86"}},
      {"dropped", old, driver, "error", {"5.2", "CUDA 12 was the last", "OpenCL"}},
      {"full",
       full,
       "cuda:0",
       "error",
       {"40 of 8192 MiB", "GPU, process 9999992 (python) holds 8000 MiB, process 9999991 (python) holds 100 MiB",
        "another GPU"}},
  });
  StagedMachine machine;
  full(machine);
  CHECK(machine.doctor().to_json().find(R"("subject":"cuda:0","status":"warning")") == std::string::npos);
}

TEST_CASE("auto takes the CPU only if no card can be used") {
  const TemporaryFolder folder;
  Sequential model{Input({2}), Dense(1)};
  model.compile({.optimizer = "sgd", .loss = "mse"});
  model.save(folder / "model.safetensors");
  const auto train = [&](const std::string& fault, const std::string& driver_settings) {
    StagedMachine machine;
    machine.environment["STAND_IN_FAULT"] = fault;
    machine.install("lib/libcuda.so.1", driver_settings);
    const detail::ChildResult result = machine.oribi({"bench", folder / "model.safetensors", "--train"});
    return "status " + std::to_string(result.status) + '\n' + result.out + result.err;
  };
  check_mentions(train("no_code", ""), {"status 1", "code for 90a", "CUDA_ARCHITECTURES=86"});
  check_mentions(train("new_ptx", ""), {"status 1", "only PTX"});
  check_mentions(train("old_first", "cards 2 capability 61"), {"status 0", "cuda:1", "the first GPU that works"});
  check_mentions(train("no_code", "capability 61"), {"status 0", "no GPU, because", "6.1"});
  check_mentions(train("busy", "context 46"), {"status 0", "no GPU, because", "busy"});
}

TEST_CASE("running out of memory later names who holds it") {
  StagedMachine machine;
  machine.environment["STAND_IN_FAULT"] = "no_room";
  machine.install("lib/libnvidia-ml.so.1", "free 600");
  check_mentions(train_on_gpu(machine).err, {"out of memory", "600 of 8192 MiB", "process 9999992"});
}

TEST_CASE("faults of cuDNN and cuBLAS are named") {
  const auto only_older = [](StagedMachine& machine) {
    machine.remove("lib/libcudnn.so.99");
    machine.install("lib/libcudnn.so.98");
  };
  const auto no_graph = [](StagedMachine& machine) {
    machine.remove("lib/libcudnn_graph.so.99");
    machine.install("lib/libcudnn.so.99", "abort 1");  // As the real one does then.
  };
  std::vector<Fault> faults{
      {"no cuDNN",
       without("lib/libcudnn.so.99"),
       "cuDNN",
       "warning",
       {"cuDNN 99 for CUDA 93", "separate", "LD_LIBRARY_PATH"}},
      {"another major version",
       only_older,
       "cuDNN",
       "warning",
       {"built for cuDNN 99.14.0", "cuDNN 98 at", "lib/libcudnn.so.98"}},
      {"a renamed one",
       with_library("lib/libcudnn.so.99", "version 8907"),
       "cuDNN",
       "error",
       {"found 8.9.7", "matching"}},
      {"for another CUDA", with_library("lib/libcudnn.so.99", "cuda 12090"), "cuDNN", "error", {"for CUDA 12 at"}},
      {"mixed",
       with_library("first/libcudnn_cnn.so.99", "version 990100"),
       "cudnn_cnn",
       "error",
       {"99.14.0", "first/libcudnn_cnn.so.99 is 99.1.0", "one matching"}},
      {"mixed by its own check", with_library("lib/libcudnn_ops.so.99", "check 1002"), "cudnn_ops", "error", {"mixed"}},
      {"no graph", no_graph, "cudnn_graph", "error", {"libcudnn_graph.so.99 is missing", "one folder"}},
      {"no cuBLAS", without("lib/libcublas.so.93"), "cuBLAS", "error", {"libcublas.so.93 is missing", "one CUDA 93"}},
      {"no cuBLASLt",
       without("lib/libcublasLt.so.93"),
       "cuBLASLt",
       "error",
       {"libcublasLt.so.93 is missing", "one CUDA 93"}},
      {"another cuBLASLt",
       with_library("first/libcublasLt.so.93", "minor 2"),
       "cuBLASLt",
       "error",
       {"93.1.0", "93.2.0"}}};
  for (const std::string part : {"ops", "cnn", "heuristic", "engines_precompiled", "engines_runtime_compiled"}) {
    const std::string file = "libcudnn_" + part + ".so.99";
    faults.push_back({part, without("lib/" + file), "cudnn_" + part, "error", {file + " is missing", "one folder"}});
  }
  check_faults(faults);
}

TEST_CASE("a missing NVRTC is named") {
  check_faults({{"no NVRTC", without("lib/libnvrtc.so.93"), "NVRTC", "error", {"libnvrtc.so.93", "setup-cuda"}},
                {"no builtins",
                 without("lib/libnvrtc-builtins.so.93.0"),
                 "NVRTC",
                 "error",
                 {"libnvrtc-builtins.so.93.0", "setup-cuda"}}});
}

TEST_CASE("what still works is only a warning") {
  const StagedMachine machine;
  machine.remove("lib/libcudnn_adv.so.99");
  machine.install("first/libcudnn_ops.so.99");
  machine.install("lib/libnvidia-ml.so.1", "free 400");
  Config report = machine.doctor({"--require", "cudnn"});
  CHECK(report["ok"].as_bool());
  check_finding(report, "cudnn_adv", "warning", {"missing"});
  check_finding(report, "cudnn_ops", "warning", {"another folder", "first/libcudnn_ops.so.99"});
  check_finding(report, "cuda:0", "warning", {"400 of 8192 MiB"});

  machine.install("lib/libcudnn.so.99", "version 990300");
  check_finding(machine.doctor(), "cuDNN", "warning", {"built for cuDNN 99.14.0", "older 99.3.0", "matching"});
  machine.remove("lib/libcudnn.so.99");
  CHECK(machine.doctor({"--require", "cuda"})["ok"].as_bool());
}

TEST_CASE("OpenBLAS's slow fall-back is named" *
          doctest::skip(!list_devices().front().compute_capability.starts_with("avx"))) {
  const StagedMachine machine;
  machine.install("lib/libopenblas.so.0", "prescott 1");
  const Config report = machine.doctor();
  CHECK(report["ok"].as_bool());
  check_finding(report, "OpenBLAS", "warning", {"0.3.21", "Prescott", "update OpenBLAS", "OPENBLAS_CORETYPE="});
}

TEST_CASE("a library that aborts or hangs, and a device that computes wrongly, become findings") {
  StagedMachine machine;
  machine.install("lib/libcudnn_cnn.so.99", "abort 1");
  Config report = machine.doctor();
  CHECK(report["ok"].as_bool());
  check_finding(report, "cudnn_cnn", "error", {"signal 6", "Cannot load symbol"});
  check_finding(report, "cudnn_ops", "ok", {"99.14.0"});
  CHECK(!machine.doctor({"--require", "cuda:0"})["ok"].as_bool());

  machine.environment["STAND_IN_FAULT"] = "idle";
  check_finding(machine.doctor(), "cuda:0", "error", {"convolution", "is wrong"});

  machine.install("lib/libcuda.so.1", "hang 1");
  check_finding(machine.doctor({"--timeout", "0.5"}), driver, "error", {"hangs", "0.5 s"});
}

}  // namespace
}  // namespace oribi::testing
