oribi_add_folder(oribi_native_format . oribi_model)
