/* For C programs. Linking oribi::keras is enough for the C API to read and write Keras's files. */
#pragma once

#include "oribi/export.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Runs by itself before main. Call it if you link without CMake or pkg-config. Returns 0 on success. */
ORIBI_KERAS_API int oribi_keras_register_formats(void);

#ifdef __cplusplus
}
#endif
