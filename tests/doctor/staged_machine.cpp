#include "doctor/staged_machine.hpp"

#include <filesystem>

#include "oribi/detail/files.hpp"
#include "oribi/detail/system.hpp"

namespace oribi::testing {
namespace {

namespace fs = std::filesystem;

const std::string& lone_program() {
  static const TemporaryFolder folder;
  static const std::string program = [] {
    fs::create_directory(folder / "bin");
    fs::copy_file(detail::binary_directory().parent_path() / "oribi", folder / "bin/oribi");
    return folder / "bin/oribi";
  }();
  return program;
}

}  // namespace

StagedMachine::StagedMachine() {
  write("root/dev/nvidiactl");
  write("root/proc/driver/nvidia/version", "NVRM version: NVIDIA UNIX x86_64 Kernel Module  580.65.06  Sun Jul 27\n");
  write("root/sys/bus/pci/devices/0000:01:00.0/vendor", "0x10de\n");
  write("root/sys/bus/pci/devices/0000:01:00.0/class", "0x030000\n");
  for (const std::string name :
       {"cuda.so.580.65.06", "nvidia-ml.so.1", "cublas.so.93", "cublasLt.so.93", "nvrtc.so.93",
        "nvrtc-builtins.so.93.0", "cudnn.so.99", "cudnn_graph.so.99", "cudnn_ops.so.99", "cudnn_cnn.so.99",
        "cudnn_adv.so.99", "cudnn_heuristic.so.99", "cudnn_engines_precompiled.so.99",
        "cudnn_engines_runtime_compiled.so.99", "openblas.so.0"}) {
    install("lib/lib" + name);
  }
  fs::create_symlink("libcuda.so.580.65.06", path("lib/libcuda.so.1"));
  fs::create_directory(path("modules"));
  fs::create_symlink(detail::binary_directory() / "doctor/liboribi_stand_in_module.so",
                     path("modules/liboribi_cuda.so"));
  environment = {{"LD_LIBRARY_PATH", path("first") + ":" + path("lib")},
                 {"ORIBI_MODULE_PATH", path("modules")},
                 {"ORIBI_TEST_ROOT", path("root")},
                 {"ORIBI_CUDA_HOME", path("own")},
                 {"ORIBI_CPU_TARGET", std::nullopt},
                 {"CUDA_VISIBLE_DEVICES", std::nullopt},
                 {"STAND_IN_LAZY_DEVICE", detail::binary_directory() / "stand_in/lazy_device/liboribi_cuda.so"}};
}

void StagedMachine::write(const std::string& name, const std::string& text) const {
  fs::create_directories(fs::path(path(name)).parent_path());
  fs::remove(path(name));
  detail::append_file(path(name), text);
}

void StagedMachine::remove(const std::string& name) const { REQUIRE(fs::remove_all(path(name)) > 0); }

void StagedMachine::install(const std::string& name, const std::string& settings) const {
  write(name + ".txt", settings);
  if (fs::exists(path(name))) return;
  fs::copy_file(detail::binary_directory() / "doctor/liboribi_stand_in_library.so", path(name));
}

void StagedMachine::remove_driver() const {
  write("lib/libcuda.so.1");
  remove("root/dev");
  remove("root/proc");
}

detail::ChildResult StagedMachine::oribi(const Texts& words) const {
  Texts command{lone_program()};
  command.insert(command.end(), words.begin(), words.end());
  return detail::run_process(command, {environment, 500});
}

Config StagedMachine::doctor(Texts flags) const {
  flags.insert(flags.begin(), {"doctor", "--json"});
  const detail::ChildResult result = oribi(flags);
  INFO(result.out, result.err);
  Config report = Config::parse(result.out);
  CHECK(result.status == (report["ok"].as_bool() ? 0 : 1));
  return report;
}

void check_mentions(const std::string& text, const Texts& parts) {
  for (const std::string& part : parts) {
    INFO("looking for '", part, "' in: ", text);
    CHECK(text.find(part) != std::string::npos);
  }
}

void check_finding(const Config& report, const std::string& subject, const std::string& status, const Texts& parts) {
  INFO(subject, " ", status, " in ", report.to_json());
  std::string said;
  for (const Config& finding : report["findings"].items()) {
    if (finding["status"] != "ok") CHECK((finding["message"] != "" && finding["fix"] != ""));
    if (finding["subject"] != subject || finding["status"] != status) continue;
    for (const char* field : {"version", "path", "message", "fix"}) said += finding[field].as_string() + "\n";
  }
  CHECK(!said.empty());
  check_mentions(said, parts);
}

}  // namespace oribi::testing
