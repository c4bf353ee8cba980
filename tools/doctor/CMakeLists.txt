oribi_add_folder(oribi_doctor . oribi_ops)

# Its child process lies with the modules, and is found as they are.
add_executable(oribi_probe child/main.cpp)
oribi_configure_target(oribi_probe)
target_link_libraries(oribi_probe PRIVATE oribi_command_line)
set_target_properties(oribi_probe PROPERTIES
  OUTPUT_NAME oribi-probe EXPORT_NAME probe RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib/oribi>)
add_executable(oribi::probe ALIAS oribi_probe)
