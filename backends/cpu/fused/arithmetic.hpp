// The steps that only combine arrays.
#pragma once

#include "fused/steps.hpp"
#include "simd/kernels.hpp"

namespace oribi::cpu {

/// Elements that lie side by side: whole slabs of the domain, some positions of one, or a part of one position.
struct ElementBlock {
  Index first_row = 0, first_element = 0;
  Index slabs = 1, positions = 1, width = 1;

  Index rows() const { return slabs * width; }
  Index size() const { return rows() * positions; }
};

/// `first` is the index of the first of the `count` results.
void compute(const simd::Kernels& kernels, const Step& step, const std::array<const void*, 3>& operands, void* results,
             Index first, Index count);

void spread(Type type, const ElementBlock& block, const void* rows, void* elements);

/// Totals are doubles or 64-bit integers.
void start_totals(const Instruction& reduction, Index count, void* totals);
void add_to_totals(Reduce kind, Type type, const ElementBlock& block, const void* terms, void* totals);
void finish_totals(const Instruction& reduction, Index length, const void* totals, Index count, void* results);

}  // namespace oribi::cpu
