// The files of this folder are cut into sections at each "//= name". A task is some sections that end by defining
// `run$(a, group, shared)`, which a work-group of LANES work-items calls. The host puts in front of them
//   - `Args`, a struct of the task's pointers and numbers; for an optional pointer x, `has_x` tells if it is there;
//   - `I` and `U`, the signed and unsigned types of an index, and `T` and `T4`, those of a value and a pack of four;
//   - the task's own macros.
// It replaces each `$` by the task's number, so that one program can hold several. See source.cpp.

//= prelude
// A fused kernel rounds as the ops that it replaces.
#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define INLINE static inline __attribute__((always_inline))
#define LANE ((int)get_local_id(0))
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define UNROLL _Pragma("unroll")
// For loops whose body is short only once the numbers are known.
#if SPECIALIZED
#define UNROLL_KNOWN _Pragma("unroll")
#else
#define UNROLL_KNOWN _Pragma("unroll 1")
#endif

// Whether a candidate replaces the best so far in a search for the maximum: NaN wins, then the first of equals.
#define BEATS(candidate, best) (!((candidate) <= (best)) && (best) == (best))

// Merges the totals of the lanes whose slots are equal modulo `columns`, a power of two, into the first of them.
#define FOLD_LANES(total, slot, columns, totals, merge)              \
  for (int span = LANES / 2; span >= (columns); span /= 2) {         \
    if ((slot) >= span && (slot) < 2 * span) (totals)[slot] = total; \
    SYNC;                                                            \
    if ((slot) < span) total = merge(total, (totals)[(slot) + span]); \
  }
#define ADD(a, b) ((a) + (b))

// As in random_bits.hpp.
INLINE uint4 mix32(uint4 x) {
  x = (x ^ (x >> 16)) * 0x85EBCA6BU;
  x = (x ^ (x >> 13)) * 0xC2B2AE35U;
  return x ^ (x >> 16);
}

// For `index` and the three after it.
INLINE uint4 random_bits(ulong key, uint index) {
  return mix32(mix32((uint4)(0, 1, 2, 3) + (index + (uint)key)) ^ (uint)(key >> 32));
}

//= each
// Calls `element$` for each index.
INLINE void run$(const Args a, I group, local void* shared) {
  for (I turn = 0; turn < a.turns; ++turn) {
    const I i = (group * a.turns + turn) * LANES + LANE;
    if (i < a.count) element$(a, i);
  }
}

//= walk
// The sum of an index's coordinates times their strides. The axes are listed from the last to the first.
#define WALK(position, index, strides)                          \
  {                                                             \
    U rest = index;                                             \
    UNROLL for (int axis = 0; axis < MOST_AXES; ++axis) {       \
      if (axis + 1 == a.rank) position += (I)rest * strides[axis]; \
      if (axis + 1 < a.rank) {                                  \
        position += (I)(rest % (U)a.dims[axis]) * strides[axis]; \
        rest /= (U)a.dims[axis];                                \
      }                                                         \
    }                                                           \
  }
