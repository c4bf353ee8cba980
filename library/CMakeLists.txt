# The libraries that users link: every part, and the calls that register the built-in ones.
oribi_add_part(oribi_builtins builtins.cpp)
target_include_directories(oribi_builtins PRIVATE ../framework)
target_link_libraries(oribi_builtins PRIVATE oribi_backend_interface oribi_layers oribi_datasets oribi_cpu)

oribi_add_library(oribi
  PARTS oribi_builtins oribi_backend_interface oribi_framework oribi_layers oribi_datasets oribi_report oribi_cpu
    oribi_c_api
  HEADERS include ../framework/include ../layers/include ../datasets/include ../report/include ../bindings/c/include)
if(TARGET oribi_cuda)
  add_library(oribi::cuda_module ALIAS oribi_cuda)
endif()
if(ORIBI_SANITIZE AND NOT MSVC)
  target_compile_options(oribi_cpu PRIVATE -O1)  # Unoptimized kernels would take longer to test than these to compile.
endif()
