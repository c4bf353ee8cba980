/* Counts the calls of operator new, and makes them fail. allocations.cpp replaces that operator in its program. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* On the caller's thread. */
long allocations_so_far(void);
long allocations_of_all_threads(void);
/* On the caller's thread. A count below 0 ends the failures. */
void fail_allocations_after(long count);

#ifdef __cplusplus
}
#endif
