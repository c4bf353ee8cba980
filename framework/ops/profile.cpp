#include <algorithm>

#include "oribi/detail/text.hpp"
#include "oribi/nn.hpp"
#include "oribi/ops.hpp"
#include "oribi/random.hpp"
#include "trace.hpp"

namespace oribi {
namespace {

/// Of its longest kernel, which leaves out conversions. On random values, since zeros run faster than real data does.
double seconds_of(const TensorFunction& function, const Shape& shape, const Device& device) {
  detail::Replay replay(detail::make_plan(function, {{shape}}, device));
  replay.inputs().front().assign(broadcast_to(Random(0).uniform_tensor({shape[-1]}, -1, 1).to(device), shape));
  double seconds = 0;
  for (std::int64_t i = 0; i < replay.plan().kernels().count; ++i) seconds = std::max(seconds, replay.time_kernel(i));
  return seconds;
}

Profile measure_ceilings(const Device& device) {
  const std::int64_t side = device.is_cpu() ? 1024 : 4096;
  const Shape beyond_caches{device.is_cpu() ? 4096 : 16384, 4096};
  const double product =
      seconds_of([](const auto& x) { return std::vector{matmul(x[0], x[0])}; }, {side, side}, device);
  const double copy = seconds_of([](const auto& x) { return std::vector{relu(x[0])}; }, beyond_caches, device);
  return {.flops_per_second = 2 * static_cast<double>(side * side * side) / product,
          .bytes_per_second = 2 * static_cast<double>(beyond_caches.size() * size_of(DType::float32)) / copy};
}

/// Puts the memory that a graph updates back as it was.
class StateBackup {
 public:
  explicit StateBackup(const detail::Replay& replay) {
    for (const auto& storage : replay.state()) {
      const Tensor bytes = detail::view_of(storage, 0, {storage->bytes}, DType::uint8);
      copies_.emplace_back(bytes, bytes.clone());
    }
  }

  void restore() const {
    for (const auto& [state, copy] : copies_) state.assign(copy);
  }

 private:
  std::vector<std::pair<Tensor, Tensor>> copies_;
};

std::string profile_line(double seconds, double floor_seconds, const std::string& name) {
  const auto column = [](double value) {
    const std::string digits = detail::fixed_text(value * 1e6, 1);
    return std::string(std::max<std::size_t>(10, digits.size()) - digits.size(), ' ') + digits;
  };
  return detail::text(column(seconds), column(floor_seconds), "  ", name, '\n');
}

}  // namespace

Profile Graph::profile(const std::vector<Tensor>& inputs) const {
  Profile result = measure_ceilings(device());
  const StateBackup backup(*replay_);
  (*this)(inputs);
  backup.restore();
  // In order, so that each kernel finds its real inputs where the arena has since been reused.
  for (const backend::KernelInfo& kernel : replay_->plan().kernels()) {
    const double floor =
        std::max(kernel.flops / result.flops_per_second, static_cast<double>(kernel.bytes) / result.bytes_per_second);
    result.kernels.push_back({kernel.name, replay_->time_kernel(std::ssize(result.kernels)), floor});
  }
  backup.restore();
  return result;
}

std::string Profile::to_string() const {
  std::string table = "   time us  floor us  kernel\n";
  KernelProfile total;
  for (const KernelProfile& kernel : kernels) {
    table += profile_line(kernel.seconds, kernel.floor_seconds, kernel.name);
    total.seconds += kernel.seconds;
    total.floor_seconds += kernel.floor_seconds;
  }
  return table +
         profile_line(total.seconds, total.floor_seconds, detail::text("all ", kernels.size(), ", one after another")) +
         detail::text("Floors are at ", detail::fixed_text(flops_per_second / 1e9, 0), " GFLOP/s and ",
                      detail::fixed_text(bytes_per_second / 1e9, 0), " GB/s, as just measured.\n");
}

}  // namespace oribi
