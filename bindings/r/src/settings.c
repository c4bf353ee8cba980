#include "glue.h"

SEXP configure(SEXP json) { RETURN_NOTHING(oribi_configure(text_of(json))); }
SEXP ignore_user_settings(void) { RETURN_NOTHING(oribi_ignore_user_settings()); }
SEXP list_settings(void) { RETURN_TEXT(oribi_list_settings(&out)); }
SEXP set_random_seed(SEXP seed) { RETURN_NOTHING(oribi_set_random_seed(Rf_asInteger(seed))); }
SEXP list_devices(void) { RETURN_TEXT(oribi_list_devices(&out)); }
SEXP doctor(SEXP json) { RETURN_TEXT(oribi_doctor(text_of(json), &out)); }
