# The libraries that users link: every part, and the calls that register the built-in ones.
oribi_add_part(oribi_builtins builtins.cpp)
target_include_directories(oribi_builtins PRIVATE ../framework)
target_link_libraries(oribi_builtins PRIVATE oribi_backend_interface oribi_layers oribi_datasets oribi_cpu)

oribi_add_library(oribi
  PARTS oribi_builtins oribi_backend_interface oribi_framework oribi_layers oribi_datasets oribi_report oribi_cpu
    oribi_c_api
  HEADERS include ../framework/include ../layers/include ../datasets/include ../report/include ../bindings/c/include)

# The doctor's child process. It lies with the modules, and is found as they are.
add_executable(oribi_probe probe.cpp)
oribi_configure_target(oribi_probe)
target_link_libraries(oribi_probe PRIVATE oribi_command_line)
set_target_properties(oribi_probe PROPERTIES
  OUTPUT_NAME oribi-probe EXPORT_NAME probe RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib/oribi>)
add_executable(oribi::probe ALIAS oribi_probe)

if(TARGET oribi_cuda)
  add_library(oribi::cuda_module ALIAS oribi_cuda)
endif()
target_compile_options(oribi_cpu PRIVATE $<$<CONFIG:Quick>:-O2>)  # The build type of the wine preset.
if(ORIBI_SANITIZE AND NOT MSVC)
  target_compile_options(oribi_cpu PRIVATE -O1)  # Unoptimized kernels would take longer to test than these to compile.
endif()
