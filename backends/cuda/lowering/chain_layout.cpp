// Where a chain keeps its boxes, its filters and its scratch in shared memory.
#include <algorithm>

#include "lowering/fusions.hpp"
#include "oribi/backend/memory_plan.hpp"

namespace oribi::cuda {
namespace {

bool is_folded(const PictureBox& box) { return box.values != box.channels; }

bool can_share(const Chain::Box& box, const BufferView& array, const PictureBox& wanted) {
  return same_values(box.array, array) && box.array.dims == array.dims && !is_folded(box.form) && !is_folded(wanted);
}

void widen(PictureBox& box, const PictureBox& wanted, int blocks) {
  const int right = std::max(box.left + box.cells, wanted.left + wanted.cells);
  box.left = std::min(box.left, wanted.left);
  box.cells = right - box.left;
  int rows = 0;
  for (int rank = 0; rank < blocks; ++rank) {
    const int bottom = std::max(box.tops[rank] + box.rows, wanted.tops[rank] + wanted.rows);
    box.tops[rank] = std::min(box.tops[rank], wanted.tops[rank]);
    rows = std::max(rows, bottom - box.tops[rank]);
  }
  box.rows = rows;
}

/// Stores of neighbouring chunks go to different banks, and the banks carry on from a row's last window to the next.
void space_out(PictureBox& box, const BoxWindows& windows, const StageForm& reader) {
  constexpr int all_banks = 128;
  box.plane_bytes = chunk_bytes * (box.chunks() == 1 ? box.cells : ((box.cells + 1) / 4 * 4) + 2);
  box.row_bytes = box.chunks() * box.plane_bytes;
  const int cell = reader.pools != 0 ? 2 : 1;
  const int row_of_windows = reader.width * windows.stride_x / box.step * chunk_bytes;
  for (int bytes = box.row_bytes; bytes < box.row_bytes + all_banks; bytes += chunk_bytes) {
    if (cell * ((windows.stride_y * bytes) - row_of_windows) % all_banks != 0) continue;
    box.row_bytes = bytes;
    return;
  }
}

std::int64_t scratch_bytes(const Stage& stage) {
  const StageForm& form = stage.form;
  if (!stage.sums_pixels()) return std::int64_t{4} * form.row_tiles * form.totals * form.columns();
  return form.groups > 1 ? std::int64_t{4} * form.groups * form.rows() * form.scratch_pitch() : 0;
}

/// The box from which the member reads, or none if the member that stores the array cannot fill it.
std::optional<std::size_t> box_for(Chain& chain, const BufferView& array, const PictureBox& wanted, int phase) {
  for (std::size_t number = 0; number < chain.boxes.size(); ++number) {
    Chain::Box& box = chain.boxes[number];
    if (box.array.buffer == array.buffer && box.producer && !can_share(box, array, wanted)) return std::nullopt;
    if (!can_share(box, array, wanted)) continue;
    widen(box.form, wanted, blocks_for_picture(chain.pictures));
    box.last_phase = phase;
    return number;
  }
  Chain::Box box{array, wanted, phase - 1, phase};
  for (std::size_t number = 0; number < chain.members.size(); ++number) {
    const Chain::Member& member = chain.members[number];
    if (std::ranges::count(member.stage.epilogue.writes(), array.buffer, &BufferView::buffer) == 0) continue;
    if (is_folded(wanted) || wanted.channels % member.stage.width != 0) return std::nullopt;
    box.form.cells = std::max(box.form.cells, box.form.width - box.form.left);
    box.producer = number;
    box.first_phase = member.phase;
  }
  chain.boxes.push_back(box);
  return chain.boxes.size() - 1;
}

}  // namespace

bool Chain::add(const Stage& stage, int phase) {
  Member added{stage, phase};
  added.stage.form.counter = as_int(std::ssize(members));
  for (const BufferView& array : stage.boxed()) {
    const BoxWindows& windows = added.boxes.empty() ? stage.form.source : stage.form.gradient;
    const std::optional<std::size_t> box = box_for(*this, array, windows.box, phase);
    if (!box) return false;
    added.boxes.push_back(*box);
  }
  members.push_back(added);

  const auto windows_of = [](Member& member, std::size_t which) -> BoxWindows& {
    return which == 0 ? member.stage.form.source : member.stage.form.gradient;
  };
  std::vector<detail::Lifetime> lifetimes;
  for (std::size_t number = 0; number < boxes.size(); ++number) {
    const auto reader =
        std::ranges::find_if(members, [&](const Member& one) { return std::ranges::count(one.boxes, number) > 0; });
    Box& box = boxes[number];
    space_out(box.form, windows_of(*reader, reader->boxes.front() == number ? 0 : 1), reader->stage.form);
    lifetimes.push_back(
        {std::int64_t{box.form.rows} * box.form.row_bytes, std::max(box.first_phase, 0), box.last_phase});
  }
  for (const Member& member : members) {
    const Stage& own = member.stage;
    lifetimes.push_back({own.sums_pixels() ? 0 : own.form.filter_bytes(), std::max(member.phase - 1, 0), member.phase});
    lifetimes.push_back({scratch_bytes(own), member.phase, member.phase + 1});
  }
  constexpr int reserved_bytes = 128;  // For zeros and counters.
  const detail::ArenaLayout layout = detail::plan_arena(lifetimes);
  shared_bytes = reserved_bytes + layout.bytes;
  if (shared_bytes > hardware().shared_bytes) return false;
  auto next = layout.offsets.begin();
  for (Box& box : boxes) box.form.start = reserved_bytes + as_int(*next++);
  for (Member& member : members) {
    member.stage.form.filter_start = reserved_bytes + as_int(*next++);
    member.stage.form.scratch_start = reserved_bytes + as_int(*next++);
    for (std::size_t i = 0; i < member.boxes.size(); ++i) windows_of(member, i).box = boxes[member.boxes[i]].form;
  }
  return true;
}

}  // namespace oribi::cuda
