// The source of a chain's kernel: a list of calls into kernels/chain_stages.cuh.
#include <algorithm>
#include <bit>

#include "lowering/fusions.hpp"

namespace oribi::cuda {
namespace {

constexpr std::size_t most_arrays = 4 * PrintedKernel::most_sources;

template <class Form>
std::string constant_of(const std::string& declaration, const Form& form) {
  std::string text = "constexpr " + declaration + '{';
  for (const int number : std::bit_cast<std::array<int, sizeof(Form) / sizeof(int)>>(form))
    text += std::to_string(number) + ',';
  return text + "};\n";
}

std::string box_name(std::size_t number) { return "box" + std::to_string(number); }
std::string form_name(std::size_t number) { return "form" + std::to_string(number); }

bool has_whole_chunks(const Chain::Box& box) {
  return box.array.type == Type::bfloat16 && box.array.offset % chunk_bytes == 0 &&
         box.form.channels % chunk_channels == 0;
}

bool has_padding(const PictureBox& box, int blocks) {
  return box.left < 0 || box.cells > box.width || box.channels % chunk_channels != 0 || box.tops[0] < 0 ||
         box.tops[blocks - 1] + box.rows > box.height;
}

/// `constants` may be used by the types, and `kernel` may use those.
PrintedKernel chain_source(const std::vector<PrintedType>& types, const std::string& name, int blocks,
                           const std::string& constants, const std::string& kernel) {
  const auto define = [](const std::string& macro, int value) {
    return "#define CHAIN_" + macro + ' ' + std::to_string(value) + '\n';
  };
  const auto inside = [](const std::string& text) { return "namespace oribi::cuda::chain {\n" + text + "}\n"; };
  return PrintedKernel::of_product(
      types, {"chain_forms.hpp", "chain_boxes.cuh", "chain_stages.cuh"}, "chain::" + name,
      {define("BLOCKS", blocks) + define("WORKERS", 32 * chain_workers) + define("LOADERS", 32 * chain_loaders),
       inside(constants), inside(kernel)});
}

BufferView packed_filter(Lowering& lowering, const Stage& stage) {
  // Without what does not bear on the layout, so that more batch sizes share it.
  const StageForm& given = stage.form;
  StageForm form{};
  form.source = {.box = {}, .down = given.source.down, .across = given.source.across};
  form.source.box.values = given.source.box.values;
  form.source.box.step = 1;
  form.is_backward = given.is_backward;
  form.n = given.n;
  form.column_tiles = given.column_tiles;
  form.eights = given.eights;
  const std::string layout = constant_of("StageForm form", form);
  const PrintedKernel printed = lowering.to_compile(chain_source({}, "pack_filter_kernel<chain::form>", 1, layout, ""));
  const BufferView packed = lowering.builder.scratch(Type::uint8, std::int64_t{given.slices} * form.filter_bytes());
  const dim3 grid(ceil_div(form.filter_bytes() / 8, PrintedKernel::lanes), given.slices);
  const auto run = [=, filter = stage.conv->w](const Launch& launch) {
    const std::array arrays{launch.data<void>(filter), launch.data<void>(packed)};
    printed.launch(grid, PrintedKernel::lanes, 0, launch, &arrays);
  };
  lowering.builder.set_scope(stage.scope);
  lowering.emit_packing({"pack_filter", {stage.conv->w}, {packed}, run}, layout);
  return packed;
}

class ChainWriter {
 public:
  ChainWriter(Lowering& lowering, const Chain& chain, const std::vector<bool>& is_kept)
      : lowering_(&lowering), chain_(chain), is_kept_(&is_kept), blocks_(blocks_for_picture(chain.pictures)) {}

  Kernel write() {
    const std::string body = kernel_body();
    std::string constants;
    for (std::size_t i = 0; i < chain_.boxes.size(); ++i)
      constants += constant_of("PictureBox " + box_name(i), chain_.boxes[i].form);
    for (std::size_t i = 0; i < chain_.members.size(); ++i)
      constants += constant_of("StageForm " + form_name(i), chain_.members[i].stage.form);
    std::string parameters = "const __grid_constant__ Arrays arrays";
    std::string arguments = "arrays";
    for (std::size_t i = 0; i < types_.size(); ++i) {
      parameters += ", const __grid_constant__ " + types_[i].name + " stage" + std::to_string(i);
      arguments += ", stage" + std::to_string(i);
    }
    PrintedKernel printed = chain_source(types_, "chain_kernel", blocks_, constants,
                                         "using printed::bfloat16, printed::u8;\nstruct Arrays { void* each[" +
                                             std::to_string(arrays_.size()) +
                                             "]; };\n__global__ void __launch_bounds__(All::threads) chain_kernel(" +
                                             parameters + ") {\nbegin(" + arguments + ");\n" + body + "}\n");
    printed.cluster = static_cast<unsigned>(blocks_);
    for (Source& source : printed.sources) {
      for (Source::Pointer& pointer : source.pointers) {
        if (is_dropped(pointer.operand)) pointer.operand = {};
      }
    }
    printed.add_operands_to(kernel_);
    kernel_.run = [printed = lowering_->to_compile(printed), arrays = arrays_, count = chain_.pictures * blocks_,
                   threads = 32 * (chain_workers + chain_loaders), bytes = chain_.shared_bytes](const Launch& launch) {
      std::array<void*, most_arrays> pointers{};
      std::ranges::transform(arrays, pointers.begin(),
                             [&](const BufferView& array) { return launch.data<void>(array); });
      printed.launch(count, threads, bytes, launch, &pointers);
    };
    return kernel_;
  }

 private:
  bool is_dropped(const BufferView& array) const {
    for (std::size_t i = 0; i < chain_.boxes.size(); ++i) {
      if (chain_.boxes[i].array.buffer == array.buffer && !(*is_kept_)[i]) return true;
    }
    return false;
  }

  std::string pointer(const BufferView& array, bool is_written = false) {
    if (array.buffer < 0) return "nullptr";
    (is_written ? kernel_.writes : kernel_.reads).push_back(array);
    arrays_.push_back(array);
    return "static_cast<" + type_name(array.type) + "*>(arrays.each[" + std::to_string(arrays_.size() - 1) + "])";
  }

  std::string box_loads(int phase, const std::string& crew) {
    std::string copies;
    std::string others;
    for (std::size_t i = 0; i < chain_.boxes.size(); ++i) {
      const Chain::Box& box = chain_.boxes[i];
      if (box.first_phase != phase) continue;
      const std::string instance = "_box<" + box_name(i) + ", " + crew + ">(";
      if (box.producer) {
        if (has_padding(box.form, blocks_)) others += "clear" + instance + ");\n";
      } else if (has_whole_chunks(box)) {
        copies += "copy" + instance + pointer(box.array) + ");\n";
      } else {
        others += "assemble" + instance + pointer(box.array) + ");\n";
      }
    }
    return copies + others;
  }

  /// A forward pass reads filters that were only just updated, and a kernel to pack them would lie on the step's
  /// longest path. That pays only if they are large.
  bool packs(const Stage& stage) const {
    const BufferView& filter = stage.conv->w;
    if (stage.form.is_backward != 0 || lowering_->builder.is_constant(filter)) return true;
    std::int64_t bytes = 0;
    for (const Chain::Member& member : chain_.members)
      bytes += member.stage.sums_pixels() ? 0 : member.stage.form.filter_bytes();
    return bytes > 24 << 10 && stage.form.filter_bytes() > 4096;
  }

  std::string filter_loads(int phase, const std::string& crew) {
    std::string text;
    for (std::size_t i = 0; i < chain_.members.size(); ++i) {
      const Stage& stage = chain_.members[i].stage;
      if (chain_.members[i].phase != phase || !stage.conv || stage.sums_pixels()) continue;
      const BufferView filter = packs(stage) ? packed_filter(*lowering_, stage) : stage.conv->w;
      text += "load_filter<" + form_name(i) + ", " + crew + ">(" + pointer(filter) + ");\n";
    }
    return text;
  }

  /// Adds the member's epilogue to the parameters, and gives its name there.
  std::string epilogue_of(std::size_t number) {
    const Stage& stage = chain_.members[number].stage;
    PrintedType type{"Stage" + std::to_string(number), &stage.epilogue, stage.width};
    type.spells_numbers = true;
    for (std::size_t i = 0; i < chain_.boxes.size(); ++i) {
      const Chain::Box& box = chain_.boxes[i];
      if (box.producer != number) continue;
      type.pointer_types[box.array.buffer] = "chain::Boxed<" + type_name(box.array.type) + ", chain::" + box_name(i) +
                                             ((*is_kept_)[i] ? ", true>" : ", false>");
    }
    types_.push_back(type);
    return "stage" + std::to_string(types_.size() - 1);
  }

  std::string call_of(std::size_t number) {
    const Stage& stage = chain_.members[number].stage;
    const std::string form = '<' + form_name(number) + ">(";
    const std::string parts = pointer(stage.parts, true) + ");\n";
    if (stage.has_scratch())
      after_barrier_ += (stage.sums_pixels() ? "leave_filter_gradient" : "leave_totals") + form + parts;
    if (stage.sums_pixels()) return "sum_filter_gradient" + form + parts;
    const std::string epilogue = epilogue_of(number);
    if (!stage.conv) {
      const Domain& domain = stage.epilogue.domain;
      return instance_of("map_picture", {domain.size() / chain_.pictures, domain.length > 1 ? domain.inner : 1}) + '(' +
             epilogue + ");\n";
    }
    const std::string bias = pointer(stage.bias);
    return "convolve" + form + epilogue + ", " + bias + ", " + pointer(stage.pool_argmax, true) + ");\n";
  }

  /// The long tiles of filter gradients go first, and the short ones fill up around them.
  std::string calls_of(int phase) {
    std::string text;
    for (const bool sums_pixels : {true, false}) {
      for (std::size_t i = 0; i < chain_.members.size(); ++i) {
        Stage& stage = chain_.members[i].stage;
        if (chain_.members[i].phase != phase || stage.sums_pixels() != sums_pixels) continue;
        stage.form.leads_phase = text.empty() ? 1 : 0;
        text += call_of(i);
      }
    }
    return text;
  }

  std::string kernel_body() {
    const auto fills_boxes = [&](int phase) {
      return std::ranges::any_of(chain_.boxes,
                                 [&](const Chain::Box& box) { return box.producer && box.first_phase == phase; });
    };
    // Loads through registers take a round trip each, so the crews make theirs side by side.
    std::string text = "if (Workers::is_own()) {\n" + box_loads(-1, "Workers");
    text += "} else {\n" + filter_loads(0, "Loaders") + "}\nend_phase<false>();\n";
    const int last = chain_.members.back().phase;
    for (int phase = 0; phase <= last; ++phase) {
      if (phase == last) text += "admit_later_kernels();\n";
      text += "if (Loaders::is_own()) {\n" + filter_loads(phase + 1, "Loaders");
      text += box_loads(phase, "Loaders") + "}\n" + std::exchange(after_barrier_, {});
      text += calls_of(phase);
      if (phase < last || !after_barrier_.empty())
        text += fills_boxes(phase) || fills_boxes(phase + 1) ? "end_phase<true>();\n" : "end_phase<false>();\n";
    }
    return text + after_barrier_;
  }

  Lowering* lowering_;
  Chain chain_;
  const std::vector<bool>* is_kept_;
  int blocks_;
  Kernel kernel_;
  std::vector<BufferView> arrays_;
  std::vector<PrintedType> types_;
  std::string after_barrier_;
};

}  // namespace

Kernel kernel_of(Lowering& lowering, const Chain& chain, const std::vector<bool>& is_kept) {
  return ChainWriter(lowering, chain, is_kept).write();
}

}  // namespace oribi::cuda
