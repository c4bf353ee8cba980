#include "handles.hpp"

#include <cstring>

#include "oribi/detail/text.hpp"

void oribi::c_api::check_kind(const void* handle, Kind kind, const char* name) {
  check_not_null(handle, name);
  Kind found{};
  std::memcpy(&found, handle, sizeof(found));
  if (found != kind) throw ArgumentError(detail::text(name, " is not a handle of the right kind"));
}

using oribi::c_api::free_handle;

void oribi_arrays_free(oribi_arrays* arrays) { free_handle(__func__, arrays); }
void oribi_model_free(oribi_model* model) { free_handle(__func__, model); }
void oribi_layer_free(oribi_layer* layer) { free_handle(__func__, layer); }
void oribi_node_free(oribi_node* node) { free_handle(__func__, node); }
void oribi_dataset_free(oribi_dataset* dataset) { free_handle(__func__, dataset); }
void oribi_callback_free(oribi_callback* callback) { free_handle(__func__, callback); }
void oribi_history_free(oribi_history* history) { free_handle(__func__, history); }
