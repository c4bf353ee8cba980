// Decides which probes to run, each in a new process: a child that is only forked cannot use CUDA once its parent has.
#include "oribi/doctor.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <utility>

#include "device_list.hpp"
#include "modules.hpp"
#include "oribi/backend/shared_library.hpp"
#include "oribi/detail/diagnostics.hpp"
#include "oribi/detail/process.hpp"
#include "oribi/detail/system.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/settings.hpp"
#include "records.hpp"

namespace oribi {
namespace detail {
namespace {

template <class Number>
Number number_in_record(const std::string& field) {
  Number number = 0;
  std::from_chars(field.data(), field.data() + field.size(), number);
  return number;
}

/// The last of what a probe said, on one line.
std::string last_words(std::string said) {
  constexpr std::size_t most = 300;
  said.erase(said.find_last_not_of(" \r\n") + 1);
  if (said.size() > most) said.erase(0, said.find_first_of(" \n", said.size() - most));
  std::erase(said, '\r');
  std::ranges::replace(said, '\n', ' ');
  return said.empty() ? "" : ", and said: " + said;
}

bool is_of_cudnn(const DoctorFinding& finding) {
  return finding.subject.starts_with("cuDNN") || finding.subject.starts_with("cudnn_");
}

class Examination {
 public:
  Examination(std::vector<std::string> command, DoctorOptions options)
      : command_(std::move(command)), options_(std::move(options)) {}

  DoctorReport run() {
    examine_family("cpu");
    for (const char* family : module_families) examine_family(family);
    examine_settings();
    if (options_.bench) run_timings();
    conclude();
    return report_;
  }

 private:
  /// False if it failed, which becomes a finding on `subject`, or on the last one that the probe began.
  bool probe(const std::string& family, std::string subject, const std::string& name, const std::string& target,
             const std::string& blas_path = "") {
    std::vector<std::string> words = command_;
    words.insert(words.end(), {version(), name, target, blas_path});
    // Those that compute may first have to compile kernels.
    const double seconds = options_.timeout * (name == "compute" || name.starts_with("time") ? 5 : 1);
    const auto blame = [&](const std::string& cause, const std::string& fix) {
      // A warning that has come true is not told twice.
      std::erase_if(report_.findings, [&](const DoctorFinding& earlier) {
        return earlier.subject == subject && earlier.status == "warning" && earlier.fix == fix;
      });
      report_.findings.push_back({family, subject, "error", "", "", cause, fix});
      return false;
    };
    ChildResult child;
    try {
      // The checks must not depend on the user's settings.
      child = run_process(words, {{{"ORIBI_FLAGS", std::nullopt}, {"ORIBIRC", "none"}}, seconds});
    } catch (const Error& error) {
      return blame(error.what(), "reinstall oribi, and see that its programs may be run");
    }
    for (const auto& [kind, fields] : read_records(child.out)) {
      if (kind == RecordKind::begin) subject = fields[0];
      if (kind != RecordKind::end) {
        take_record(family, kind, fields);
        continue;
      }
      const std::string& failure = fields[0];
      if (failure.empty()) return true;
      const std::size_t split = failure.find("; ");  // Errors read "cause; fix".
      return split == std::string::npos ? blame(failure, "mend what is reported above, or reinstall it")
                                        : blame(failure.substr(0, split), failure.substr(split + 2));
    }
    if (child.timed_out) {
      return blame(text("it hangs: there was no answer in ", seconds, " s", last_words(child.err)),
                   "raise the timeout if the machine is just busy, else reboot, or reinstall it");
    }
    const std::string ending = child.crash.empty() ? text("exit status ", child.status) : child.crash;
    return blame(text("it ended the process with ", ending, last_words(child.err)),
                 "reinstall it, and see that LD_LIBRARY_PATH leads to no other version");
  }

  void take_record(const std::string& family, RecordKind kind, const std::vector<std::string>& fields) {
    if (kind == RecordKind::finding) {
      report_.findings.push_back({family, fields[0], fields[1], fields[2], fields[3], fields[4], fields[5]});
    } else if (kind == RecordKind::device) {
      report_.devices.push_back({fields[0], fields[1], number_in_record<std::int64_t>(fields[2]), fields[3]});
    } else if (kind == RecordKind::timing) {
      const auto seconds = number_in_record<double>(fields[2]);
      const auto first = std::ranges::find(report_.timings, fields[0], &DoctorTiming::test);
      const double speedup = first == report_.timings.end() ? 1 : first->seconds / seconds;
      report_.timings.push_back(
          {fields[0], fields[1], seconds, speedup, number_in_record<double>(fields[3]), fields[4]});
    }
  }

  const DoctorFinding* find(const std::string& subject, const std::string& status) const {
    for (const DoctorFinding& finding : report_.findings) {
      if (finding.subject == subject && finding.status == status) return &finding;
    }
    return nullptr;
  }

  /// The first error in a family, or if it has no device, the first reason for that. With the name of a `device`, it
  /// leaves out the faults of the others.
  const DoctorFinding* fault_of(const std::string& family, const std::string& device = "") const {
    for (const DoctorFinding& finding : report_.findings) {
      const bool is_of_another = !device.empty() && finding.subject != device && !family_of(finding.subject).empty();
      if (finding.backend != family || is_of_another) continue;
      if (finding.status == "error" || (finding.status == "note" && !has_devices(family))) return &finding;
    }
    return nullptr;
  }

  bool has_devices(const std::string& family) const {
    return std::ranges::any_of(report_.devices,
                               [&](const DeviceInfo& device) { return family_of(device.name) == family; });
  }

  bool works(const std::string& device) const {
    return find(device, "ok") != nullptr && find(device, "error") == nullptr;
  }

  /// Why cuDNN cannot be used, or null. Its last part is examined only if it loads and fits.
  const DoctorFinding* fault_of_cudnn() const {
    const bool is_loaded = std::ranges::any_of(
        report_.findings, [](const DoctorFinding& finding) { return finding.subject.starts_with("cudnn_"); });
    for (const DoctorFinding& finding : report_.findings) {
      if (is_of_cudnn(finding) && (finding.status == "error" || (!is_loaded && finding.status != "ok")))
        return &finding;
    }
    return nullptr;
  }

  void examine_family(const std::string& family) {
    bool has_driver = true;
    if (family == "cuda")
      has_driver = probe(family, "NVIDIA driver", "driver", "") && find("NVIDIA driver", "ok") != nullptr;
    if (family != "cpu" && !find_module_file(module_file(family))) {
      const backend::Finding missing = missing_module(family);
      const char* status = family == "cuda" && has_driver ? "error" : "note";
      report_.findings.push_back({family, "module", status, "", "", missing.cause, missing.fix});
      return;
    }
    const bool has_libraries = probe(family, "module", "libraries", family);
    if (!has_driver || (!has_libraries && report_.findings.back().subject == "module")) return;

    const std::size_t first_device = report_.devices.size();
    const bool is_explained = family == "opencl" && fault_of(family) != nullptr;
    if (!probe(family, "devices", "devices", family) && is_explained) report_.findings.pop_back();
    for (std::size_t i = first_device; i < report_.devices.size(); ++i) {
      const std::string name = report_.devices[i].name;
      if (find(name, "error") != nullptr || !probe(family, name, "compute", name)) continue;
      if (family == "cuda" && fault_of_cudnn() == nullptr) probe(family, "cuDNN on " + name, "cudnn", name);
    }
  }

  /// Why a requirement is not met, or "".
  std::string shortfall(const std::string& required) const {
    const std::string family = required == "cudnn" ? "cuda" : family_of(required);
    const bool names_one = required.find(':') != std::string::npos;
    const DoctorFinding* fault = fault_of(family, names_one ? required : "");
    if (fault == nullptr && required == "cudnn") fault = fault_of_cudnn();
    if (fault == nullptr && (names_one ? works(required) : has_devices(family))) return "";
    if (fault != nullptr) return fault->subject + ": " + fault->message;
    return "the devices here are " + join(detail::mapped(report_.devices, &DeviceInfo::name));
  }

  void examine_settings() {
    const auto add = [&](const char* status, const std::string& cause, const char* fix) {
      report_.findings.insert(report_.findings.begin(), {"cpu", "settings", status, "", "", cause, fix});
    };
    try {
      const Settings current = settings();
      const std::string& device = current.device;
      const bool is_usable = std::ranges::any_of(report_.devices, [&](const DeviceInfo& listed) {
        return (listed.name == device || family_of(listed.name) == device) && works(listed.name);
      });
      if (device != "auto" && !is_usable) {
        add("warning", "they ask for the device '" + device + "', which does not work",
            "mend it, or choose another ('oribi config' shows where it is set)");
      } else if (current.cudnn == "on" && has_devices("cuda") && fault_of_cudnn() != nullptr) {
        add("warning", "they ask for cuDNN, which does not work", "mend it, or set cudnn to auto");
      }
    } catch (const Error& error) {
      add("error", error.what(), "correct or remove that setting");
    }
  }

  void run_timings() {
    const auto blas = std::ranges::find(report_.findings, "OpenBLAS", &DoctorFinding::subject);
    std::string blas_path = blas == report_.findings.end() ? "" : blas->path;
    if (!blas_path.empty() && !probe("cpu", "OpenBLAS", "time-blas", blas_path)) blas_path.clear();
    for (const DeviceInfo& device : report_.devices) {
      if (works(device.name)) probe(family_of(device.name), device.name, "time", device.name, blas_path);
    }
    std::vector<DoctorTiming> by_test;
    for (const char* test : {"matmul", "exp"}) {
      for (const DoctorTiming& timing : report_.timings) {
        if (timing.test == test) by_test.push_back(timing);
      }
    }
    report_.timings = by_test;
  }

  void conclude() {
    std::vector<std::string> required{"cpu"};
    required.insert(required.end(), options_.require.begin(), options_.require.end());
    for (const std::string& name : required) {
      if (const std::string reason = shortfall(name); !reason.empty()) {
        report_.summary = text(name, " is required, but does not work: ", reason);
        return;
      }
    }
    report_.ok = true;
    std::vector<std::string> working;
    for (const DeviceInfo& device : report_.devices) {
      if (works(device.name)) working.push_back(device.name);
    }
    report_.summary = "working devices: " + join(working);
    const auto errors = std::ranges::count(report_.findings, "error", &DoctorFinding::status);
    if (errors > 0) report_.summary += text("; ", errors, errors == 1 ? " error" : " errors", " to mend");
  }

  std::vector<std::string> command_;
  DoctorOptions options_;
  DoctorReport report_;
};

void check_doctor_options(const DoctorOptions& options) {
  constexpr double longest = 86400;
  if (!(options.timeout > 0 && options.timeout <= longest)) {
    fail("the timeout must be above 0 and at most ", longest, " seconds, not ", options.timeout);
  }
  for (const std::string& name : options.require) {
    if (name != "cudnn" && family_of(name).empty()) {
      fail("unknown requirement '", name, "'; the choices are cuda, cudnn, opencl, cuda:N and openclP:D");
    }
  }
}

}  // namespace

DoctorReport doctor_through(const std::vector<std::string>& command, const DoctorOptions& options) {
  check_doctor_options(options);
  return Examination(command, options).run();
}

}  // namespace detail

DoctorReport doctor(const DoctorOptions& options) {
  const std::string file = backend::library_name("oribi-probe", "oribi-probe.exe");
  if (const auto probe = detail::find_module_file(file))
    return detail::doctor_through({detail::path_text(*probe)}, options);
  detail::check_doctor_options(options);
  DoctorReport report;
  report.findings = {{"cpu", file, "error", "", "",
                      "the program " + file + " is not in " + detail::module_folders_text(),
                      "copy it there from lib/oribi/ of oribi's install, or set ORIBI_MODULE_PATH"}};
  report.summary = "nothing was checked, because " + file + " is missing";
  return report;
}

}  // namespace oribi
