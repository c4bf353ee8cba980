/* R's first index runs fastest, and the library's last. Values are moved so that x[i, j, k] means the same in both. */
#include <string.h>

#include "glue.h"

enum { BLOCK_ROWS = 64 };

typedef struct {
  R_xlen_t rows, width;
  R_xlen_t* places; /* Of each of R's columns within one of the library's rows. */
} Layout;

static Layout layout_of(const oribi_array* array) {
  Layout layout = {array->rank == 0 ? 1 : array->shape[0], 1, NULL};
  for (int axis = 1; axis < array->rank; ++axis) layout.width *= array->shape[axis];
  layout.places = (R_xlen_t*)R_alloc(layout.width, sizeof(R_xlen_t));
  for (R_xlen_t column = 0; column < layout.width; ++column) {
    R_xlen_t rest = column, place = 0;
    for (int axis = 1; axis < array->rank; ++axis) {
      place = place * array->shape[axis] + rest % array->shape[axis];
      rest /= array->shape[axis];
    }
    layout.places[column] = place;
  }
  return layout;
}

/* Runs the statement with `r`, an index in R's order, and `c`, the same in the library's. Going by blocks of rows keeps
 * both sides in the cache. */
#define FOR_EACH_VALUE(layout, statement)                                                         \
  for (R_xlen_t first = 0; first < (layout).rows; first += BLOCK_ROWS) {                          \
    const R_xlen_t end = first + BLOCK_ROWS < (layout).rows ? first + BLOCK_ROWS : (layout).rows; \
    for (R_xlen_t column = 0; column < (layout).width; ++column) {                                \
      for (R_xlen_t row = first; row < end; ++row) {                                              \
        const R_xlen_t r = column * (layout).rows + row;                                          \
        const R_xlen_t c = row * (layout).width + (layout).places[column];                        \
        statement;                                                                                \
      }                                                                                           \
    }                                                                                             \
  }

static void fill(const oribi_array* array, SEXP x) {
  const Layout layout = layout_of(array);
  void* to = array->data;
  if (TYPEOF(x) == STRSXP) {
    FOR_EACH_VALUE(layout, ((const char**)to)[c] = CHAR(STRING_ELT(x, r)))
  } else if (TYPEOF(x) == RAWSXP) {
    const Rbyte* from = RAW(x);
    FOR_EACH_VALUE(layout, ((uint8_t*)to)[c] = from[r])
  } else if (TYPEOF(x) == REALSXP) {
    const double* from = REAL_RO(x);
    if (array->dtype == ORIBI_FLOAT32) FOR_EACH_VALUE(layout, ((float*)to)[c] = (float)from[r])
    if (array->dtype == ORIBI_FLOAT64) FOR_EACH_VALUE(layout, ((double*)to)[c] = from[r])
  } else {
    const int* from = INTEGER_RO(x);
    if (array->dtype == ORIBI_UINT8) FOR_EACH_VALUE(layout, ((uint8_t*)to)[c] = (uint8_t)from[r])
    if (array->dtype == ORIBI_INT32) FOR_EACH_VALUE(layout, ((int32_t*)to)[c] = from[r])
  }
}

/* A raw vector: an oribi_array, and then its values. `dtype` is one that `fill` has for the type of `x`. */
SEXP pack_array(SEXP x, SEXP shape, SEXP dtype) {
  static const size_t sizes[] = {
      [ORIBI_FLOAT32] = 4, [ORIBI_FLOAT64] = 8, [ORIBI_INT32] = 4, [ORIBI_UINT8] = 1, [ORIBI_STRING] = sizeof(char*)};
  oribi_array array = {.dtype = Rf_asInteger(dtype), .rank = Rf_length(shape)};
  for (int axis = 0; axis < array.rank; ++axis) array.shape[axis] = (int64_t)REAL(shape)[axis];
  SEXP packed = PROTECT(Rf_allocVector(RAWSXP, sizeof(array) + Rf_xlength(x) * sizes[array.dtype]));
  if (TYPEOF(x) == STRSXP) Rf_setAttrib(packed, Rf_install("strings"), x);
  array.data = RAW(packed) + sizeof(array);
  memcpy(RAW(packed), &array, sizeof(array));
  fill(&array, x);
  UNPROTECT(1);
  return packed;
}

const oribi_array* described(SEXP packed) {
  oribi_array* arrays = (oribi_array*)R_alloc(Rf_length(packed), sizeof(oribi_array));
  for (int i = 0; i < Rf_length(packed); ++i) {
    Rbyte* bytes = RAW(VECTOR_ELT(packed, i));
    memcpy(&arrays[i], bytes, sizeof(oribi_array));
    arrays[i].data = bytes + sizeof(oribi_array);
  }
  return arrays;
}

static SEXP new_array(const oribi_array* array) {
  const Layout layout = layout_of(array);
  const void* from = array->data;
  const oribi_dtype dtype = array->dtype;
  const SEXPTYPE type = dtype == ORIBI_INT32 || dtype == ORIBI_UINT8 ? INTSXP : REALSXP;
  SEXP x = PROTECT(Rf_allocVector(dtype == ORIBI_STRING ? STRSXP : type, layout.rows * layout.width));
  if (dtype == ORIBI_STRING) {
    FOR_EACH_VALUE(layout, SET_STRING_ELT(x, r, Rf_mkCharCE(((const char* const*)from)[c], CE_UTF8)))
  } else if (type == INTSXP) {
    int* to = INTEGER(x);
    if (dtype == ORIBI_INT32) FOR_EACH_VALUE(layout, to[r] = ((const int32_t*)from)[c])
    if (dtype == ORIBI_UINT8) FOR_EACH_VALUE(layout, to[r] = ((const uint8_t*)from)[c])
  } else {
    double* to = REAL(x);
    if (dtype == ORIBI_FLOAT32) FOR_EACH_VALUE(layout, to[r] = ((const float*)from)[c])
    if (dtype == ORIBI_FLOAT64) FOR_EACH_VALUE(layout, to[r] = ((const double*)from)[c])
    if (dtype == ORIBI_INT64) FOR_EACH_VALUE(layout, to[r] = (double)((const int64_t*)from)[c])
  }
  if (array->rank > 1) {
    SEXP dim = PROTECT(Rf_allocVector(INTSXP, array->rank));
    for (int axis = 0; axis < array->rank; ++axis) INTEGER(dim)[axis] = (int)array->shape[axis];
    Rf_setAttrib(x, R_DimSymbol, dim);
    UNPROTECT(1);
  }
  UNPROTECT(1);
  return x;
}

SEXP unpacked(SEXP arrays) {
  const oribi_arrays* held = handle_in(arrays, ARRAYS)->arrays;
  size_t count = 0;
  check(oribi_arrays_count(held, &count));
  SEXP list = PROTECT(Rf_allocVector(VECSXP, count));
  for (size_t i = 0; i < count; ++i) {
    oribi_array array;
    check(oribi_arrays_get(held, i, &array));
    SET_VECTOR_ELT(list, i, new_array(&array));
  }
  release(arrays);
  UNPROTECT(1);
  return list;
}

const char* const* texts_of(SEXP texts) {
  const char** pointers = (const char**)R_alloc(Rf_length(texts), sizeof(char*));
  for (int i = 0; i < Rf_length(texts); ++i) pointers[i] = CHAR(STRING_ELT(texts, i));
  return pointers;
}
