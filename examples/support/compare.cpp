#include "compare.hpp"

#include <algorithm>
#include <array>
#include <ostream>

#include "command_line/signals.hpp"
#include "flags.hpp"
#include "oribi/detail/device_kind.hpp"
#include "oribi/detail/text.hpp"
#include "oribi/layers.hpp"
#include "oribi/settings.hpp"
#include "session.hpp"

namespace example {
namespace {

using oribi::detail::fixed_text;
using oribi::detail::text;

struct Path {
  std::string name;
  std::string device;
  std::string cudnn;
  std::string note{};  ///< Its hardware, or why it did not run.
  oribi::History history{};
};

/// Configures for the path and tries a convolution on it. Returns why it cannot be used, or "".
std::string enter_path(const Flags& flags, const std::string& named, const Path& path) {
  if (cli::stop_was_signalled()) return "the comparison was stopped";
  if (named == "cpu" && path.device != "cpu") return "--device cpu was given";
  try {
    if (path.device == "opencl" && named != "opencl" && !oribi::detail::is_gpu(oribi::Device(path.device))) {
      return "no OpenCL device is a GPU; name one with --device to time it anyway";
    }
    configure_for(flags, path.device, path.cudnn);
    const oribi::Sequential probe{oribi::Input({8, 8, 8}), oribi::Conv2D(8, 3)};
    probe.predict(oribi::zeros({8, 8, 8, 8}));
    return "";
  } catch (const oribi::Error& error) {
    if (path.device == "cpu") throw;
    return error.what();
  }
}

using TableRow = std::array<std::string, 5>;

TableRow row_of(const Path& path, const Path& cpu) {
  if (path.history.epochs.empty()) return {path.name, "-", "-", "-", "-"};
  const double seconds = median_epoch_seconds(path.history);
  const oribi::EpochReport& last = path.history.epochs.back();
  return {path.name, fixed_text(seconds, 3), fixed_text(seconds * 1e6 / static_cast<double>(last.steps), 0),
          fixed_text(median_epoch_seconds(cpu.history) / seconds, 1) + "x",
          fixed_text(100 * last.logs["val_accuracy"], 2) + "%"};
}

/// In Markdown, lined up to read well in a terminal too.
std::string table_text(const std::vector<Path>& paths) {
  const auto line = [](const TableRow& row) {
    constexpr std::array<std::size_t, 5> widths{17, 9, 9, 8, 13};
    std::string cells = "|";
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string gap(widths[i] - std::min(widths[i], row[i].size()), row[0] == ":" ? '-' : ' ');
      cells += text(' ', i == 0 ? row[i] + gap : gap + row[i], " |");
    }
    return cells + "\n";
  };
  std::string table = line({"path", "epoch (s)", "step (us)", "speed-up", "test accuracy"});
  table += line({":", ":", ":", ":", ":"});
  for (const Path& path : paths) table += line(row_of(path, paths.front()));
  return table;
}

}  // namespace

double median_epoch_seconds(const oribi::History& history) {
  std::vector<double> times;
  times.reserve(history.epochs.size());
  for (const oribi::EpochReport& epoch : history.epochs) times.push_back(epoch.seconds);
  if (times.size() > 1) times.erase(times.begin());
  std::ranges::sort(times);
  return (times[times.size() / 2] + times[(times.size() - 1) / 2]) / 2;
}

void compare_paths(const Flags& flags, const Training& train) {
  const std::string named = oribi::settings().device;
  const auto device_of = [&](const std::string& family) { return named.starts_with(family) ? named : family; };
  std::vector<Path> paths{{"CPU", "cpu", "off"},
                          {"GPU without cuDNN", device_of("cuda"), "off"},
                          {"GPU with cuDNN", device_of("cuda"), "on"},
                          {"OpenCL", device_of("opencl"), "off"}};
  FlagSession session(flags);
  for (Path& path : paths) {
    if (const std::string obstacle = enter_path(flags, named, path); !obstacle.empty()) {
      path.note = "not run: " + obstacle;
      continue;
    }
    path.history = session.run(train);
    path.note = oribi::default_device().description();
    if (path.history.interrupted) path.note += text("; stopped after ", path.history.epochs.size(), " epochs");
    flags.log() << '\n';
  }
  for (const Path& path : paths) flags.log() << text(path.name, ": ", path.note, '\n');
  flags.log() << text('\n', table_text(paths), '\n',
                      paths.front().history.epochs.size() > 1
                          ? "Times are medians of the epochs after the first, without validation.\n"
                          : "Times include the warm-up of the first epoch; use --epochs 2 or more to leave it out.\n");
}

}  // namespace example
