#include "oribi/detail/system.hpp"

#include <dlfcn.h>
#include <sched.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <locale>
#include <thread>

#include "oribi/detail/text.hpp"

namespace oribi::detail {
namespace {

std::ifstream open_classic(const std::filesystem::path& path) {
  std::ifstream file(path);
  file.imbue(std::locale::classic());
  return file;
}

/// The cores that one cgroup folder allows, or infinity.
double quota_in(const std::filesystem::path& folder) {
  double quota = 0;
  double period = 0;
  if (!(open_classic(folder / "cpu.max") >> quota >> period)) {
    open_classic(folder / "cpu.cfs_quota_us") >> quota;
    open_classic(folder / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::ceil(quota / period) : std::numeric_limits<double>::infinity();
}

double cgroup_cores() {
  const std::filesystem::path root = "/sys/fs/cgroup";
  double cores = std::min(quota_in(root), quota_in(root / "cpu"));
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    // Any ancestor's quota binds too.
    for (std::filesystem::path group = line.substr(4); group.has_filename(); group = group.parent_path()) {
      cores = std::min(cores, quota_in(root / group));
    }
  }
  return cores;
}

int affinity_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) return CPU_COUNT(&allowed);
  return static_cast<int>(std::thread::hardware_concurrency());
}

}  // namespace

std::filesystem::path path_of(const std::string& utf8) { return std::u8string(utf8.begin(), utf8.end()); }

std::string path_text(const std::filesystem::path& path) {
  const std::u8string utf8 = path.u8string();
  return {utf8.begin(), utf8.end()};
}

void set_environment(const char* name, const std::optional<std::string>& value) {
  if ((value ? setenv(name, value->c_str(), 1) : unsetenv(name)) != 0) fail("cannot set the variable ", name);
}

int allowed_cores() { return static_cast<int>(std::min<double>(affinity_cores(), cgroup_cores())); }

std::filesystem::path executable_path() {
  std::error_code ignored;
  return std::filesystem::canonical("/proc/self/exe", ignored);
}

std::filesystem::path binary_directory() {
  Dl_info own{};
  Dl_info program{};
  // For the executable, dladdr only repeats argv[0].
  const bool in_library =
      dladdr(reinterpret_cast<void*>(&binary_directory), &own) != 0 &&
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the auxiliary vector holds addresses as integers.
      dladdr(reinterpret_cast<void*>(getauxval(AT_PHDR)), &program) != 0 && own.dli_fbase != program.dli_fbase;
  std::error_code ignored;
  return (in_library ? std::filesystem::canonical(own.dli_fname, ignored) : executable_path()).parent_path();
}

bool standard_output_is_terminal() { return isatty(STDOUT_FILENO) != 0; }
bool standard_error_is_terminal() { return isatty(STDERR_FILENO) != 0; }

}  // namespace oribi::detail
