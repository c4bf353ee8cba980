// Who computes a convolution or a matrix product: the project's own kernel, cuDNN or cuBLAS.
#include <algorithm>
#include <limits>
#include <stdexcept>

#include "lowering/lowering.hpp"
#include "timing.hpp"

namespace oribi::cuda {
namespace {

/// A choice is the number of one of cuDNN's plans, or one of these: the own kernel that the rule picks, or tiles.
constexpr int own_kernel = -1;
constexpr int own_tiles = -2;
constexpr std::size_t plans_to_time = 6;
constexpr double much_work = 4e9;
/// Below this, launches and passes over memory cost more than arithmetic, and fusing wins.
constexpr double little_work = 1e9;
/// In a step, the own kernels start early and have their filters packed beside earlier layers. Timing alone hides that.
constexpr double late_start_seconds = 3e-6;
/// Part of the cache's keys: raise it when the own kernels change enough to upset old timings.
constexpr int kernel_generation = 8;

/// Whether the own kernel would take over a neighbour, which beside cuDNN needs a pass over memory of its own.
bool has_fusable_neighbour(const ProgramBuilder& builder, const Node& node, const Convolution& conv) {
  if (conv.pass == Pass::grad_filter) return find_bias_gradient(builder, conv.y, node) != nullptr;
  const Node* next = builder.sole_reader(node.outputs[0]);
  return std::ranges::any_of(
      std::array{Op::binary, Op::unary, Op::relu_grad, Op::dropout, Op::max_pool, Op::max_pool_grad},
      [&](Op op) { return is_op(next, op); });
}

std::int64_t narrow_side(const Convolution& conv) { return std::min(conv.w.dims[2], conv.w.dims[3]); }
bool is_wide(const Convolution& conv) { return narrow_side(conv) >= 64; }

/// For a pointwise layer. What the own kernel then takes in outweighs any lead of a library's.
bool is_bound_by_memory(const Convolution& conv, std::int64_t widest_filter_gradient) {
  if (conv.pass == Pass::grad_filter) return narrow_side(conv) <= widest_filter_gradient;
  return narrow_side(conv) <= 320 || conv.flops() < little_work;
}

/// cuDNN's kernels for wide layers use instructions that ours do not; for narrow ones they leave most of a tile empty.
int choice_by_rule(Lowering& lowering, const Convolution& conv) {
  const Options& options = lowering.builder.options();
  if (options.cudnn != Cudnn::on && (!is_wide(conv) || conv.flops() < much_work)) return own_kernel;
  if (conv.pass != Pass::grad_filter) return 0;
  // A filter gradient without a workspace cannot split the batch, and so runs on a few multiprocessors.
  const std::vector<CudnnPlan> plans = lowering.providers.cudnn.plans(evenly_padded(conv), options, 2);
  return plans.size() == 2 && plans[0].workspace_bytes == 0 && plans[1].workspace_bytes > 0 ? 1 : 0;
}

/// Whether the own kernel is worth compiling, only to be timed.
bool may_win(const Convolution& conv, const Options& options) {
  return !is_pointwise(conv, options) && (narrow_side(conv) < 128 || conv.flops() < 2 * much_work);
}

std::optional<int> choice_by_timing(Lowering& lowering, const Node& node, const Convolution& conv, bool fuses) {
  const Options& options = lowering.builder.options();
  std::optional<int> best;
  double least = std::numeric_limits<double>::infinity();
  const auto consider = [&](int choice, const std::function<Claim(Lowering&, const Node&)>& claim_of) {
    const std::optional<double> seconds = time_alone(node, options, [&](ProgramBuilder& builder, const Node& copy) {
      Lowering alone(builder, lowering.providers);
      const Claim claim = claim_of(alone, copy);
      claim.lower({claim.result.buffer < 0 ? Expression() : plain_epilogue(claim.result)});
      const BufferView& touched = conv.pass == Pass::grad_filter ? copy.inputs[0] : copy.outputs[0];
      if (fuses && choice >= 0 && claim.result.buffer < 0)
        alone.emit(expression_of(Op::unary, {touched}, touched, Attributes::of(Unary::relu)));
      return alone.finish();
    });
    if (!seconds) return;
    const double cost = *seconds + (choice < 0 ? 0 : late_start_seconds);
    if (cost >= least) return;
    least = cost;
    best = choice;
  };
  if (options.cudnn == Cudnn::automatic && may_win(conv, options)) {
    consider(own_kernel,
             [](Lowering& alone, const Node& copy) { return claim_product(alone, copy, convolution_of(copy)); });
    // A band's block has only 32 filters, so a wide layer reads its pixels many times. Tiles multiply in tf32, which
    // costs nothing in a small layer.
    if (is_wide(conv) && (options.precision == Precision::tf32 ||
                          (options.precision == Precision::bf16 && conv.flops() < little_work))) {
      consider(own_tiles, [](Lowering& alone, const Node& copy) {
        return claim_product(alone, copy, convolution_of(copy), false);
      });
    }
  }
  const std::vector<CudnnPlan> plans = lowering.providers.cudnn.plans(evenly_padded(conv), options, plans_to_time);
  for (int i = 0; i < std::ssize(plans); ++i) {
    consider(i, [&](Lowering& alone, const Node& copy) { return claim_for_cudnn(alone, copy, plans[i]); });
  }
  return best;
}

int choose_provider(Lowering& lowering, const Node& node, const Convolution& conv) {
  const Options& options = lowering.builder.options();
  if (options.cudnn == Cudnn::off) return own_kernel;
  check_cudnn_is_there(options);
  if (!CudnnProvider::problem().empty()) return own_kernel;
  if (options.cudnn == Cudnn::automatic && is_pointwise(conv, options) && is_bound_by_memory(conv, 192))
    return own_kernel;
  if (must_repeat(conv.pass, options)) return choice_by_rule(lowering, conv);

  const bool fuses = options.cudnn == Cudnn::automatic && has_fusable_neighbour(lowering.builder, node, conv);
  std::string key = lowering.providers.card + " cuDNN " + CudnnProvider::version() + " " + conv.signature();
  for (const int number : {kernel_generation, static_cast<int>(options.precision), static_cast<int>(options.cudnn),
                           static_cast<int>(fuses)}) {
    key += " " + std::to_string(number);
  }
  Providers& providers = lowering.providers;
  const std::scoped_lock lock(providers.mutex);
  if (const auto known = providers.choices.find(key); known != providers.choices.end()) return known->second;
  if (const std::optional<std::string> stored = providers.cache.find(key))
    return providers.choices[key] = std::stoi(*stored);
  const std::optional<int> timed = choice_by_timing(lowering, node, conv, fuses);
  // Under a memory limit some candidates may have been left out.
  if (timed && options.spare_bytes < 0) providers.cache.store(key, std::to_string(providers.choices[key] = *timed));
  return timed ? *timed : choice_by_rule(lowering, conv);
}

/// Whether bands would take in a max pool, and so never store the convolution's results.
bool pools_at_once(const ProgramBuilder& builder, const Node& node) {
  Claim claim(node);
  claim_bias(builder, claim);
  return flops_of(node) < much_work && halving_pool_after(builder, claim) != nullptr;
}

std::int64_t most_values(const Node& node) {
  return std::max({node.inputs[0].size(), node.inputs[1].size(), node.outputs[0].size()});
}

void check_indexable(const Node& node) {
  const std::int64_t most = most_values(node);
  if (most <= INT32_MAX) return;
  throw std::runtime_error(name_of(node.op) + " takes fewer than 2^31 values at once on a GPU, but got " +
                           std::to_string(most) + "; use a smaller batch");
}

Claim claim_for_cublas(Lowering& lowering, const Node& node, bool rounds) {
  return {node, [&lowering, &node, rounds] {
            std::array factors{node.inputs[0], node.inputs[1]};
            for (BufferView& factor : factors) factor = rounds ? lowering.with_type(factor, Type::bfloat16) : factor;
            Node product = node;
            product.inputs = list_of(factors);
            lowering.emit(lowering.providers.cublas.matmul(lowering.builder, product));
          }};
}

/// In bfloat16.
Claim claim_rows(Lowering& lowering, const Node& node) {
  const Convolution conv = convolution_of(node);
  const bool fits = most_values(node) <= INT32_MAX && conv.w.offset % chunk_bytes == 0;
  return is_bound_by_memory(conv, 256) && fits ? claim_pointwise(lowering, node)
                                               : claim_for_cublas(lowering, node, true);
}

}  // namespace

void check_cudnn_is_there(const Options& options) {
  if (options.cudnn != Cudnn::on || CudnnProvider::problem().empty()) return;
  throw std::runtime_error("cudnn is 'on', but cuDNN cannot be used: " + CudnnProvider::problem() +
                           "; or set cudnn to 'off'");
}

Claim claim_convolution(Lowering& lowering, const Node& node) {
  check_indexable(node);
  const Convolution conv = convolution_of(node);
  const Options& options = lowering.builder.options();
  if (std::optional<Claim> few = options.cudnn != Cudnn::on ? claim_few_filters(lowering, node) : std::nullopt)
    return *few;
  // These take in the passes over memory around them, which outweighs any lead of cuDNN's in arithmetic.
  if (options.cudnn != Cudnn::on && suits_halo(conv, options) &&
      (conv.pass != Pass::forward || !pools_at_once(lowering.builder, node))) {
    return claim_halo(lowering, node);
  }
  const int choice = choose_provider(lowering, node, conv);
  if (choice >= 0) {
    const std::vector<CudnnPlan> plans = lowering.providers.cudnn.plans(evenly_padded(conv), options, choice + 1);
    if (!plans.empty()) return claim_for_cudnn(lowering, node, plans.back());
    if (options.cudnn == Cudnn::on) {
      throw std::runtime_error(
          std::string("cuDNN has no ") + (must_repeat(conv.pass, options) ? "deterministic " : "") + "algorithm for " +
          name_of(node.op) + " of " + node.scope + " at this shape and precision; set cudnn to 'auto' or 'off'");
    }
  }
  if (is_pointwise(conv, options)) return claim_pointwise(lowering, node);
  return claim_product(lowering, node, conv, choice != own_tiles);
}

Claim claim_matmul(Lowering& lowering, const Node& node) {
  if (const std::optional<Claim> head = claim_head(lowering, node)) return *head;
  const bool rounds = lowering.builder.options().precision == Precision::bf16;
  if (rounds && has_many_rows(node)) return claim_rows(lowering, node);
  const auto layout = node.attributes.as<Matmul>();
  const BufferView& a = node.inputs[0];
  if (a.type == Type::float32 && a.rank == 2 && layout.transpose_a + layout.transpose_b < 2) {
    if (const Convolution conv = convolution_of(node); conv.flops() < little_work)
      return claim_product(lowering, node, conv);
  }
  return claim_for_cublas(lowering, node, rounds && is_large_product(node));
}

}  // namespace oribi::cuda
