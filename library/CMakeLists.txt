# The library that users link: every part, and the calls that register the built-in ones.
add_library(oribi builtins.cpp)
add_library(oribi::oribi ALIAS oribi)
oribi_configure_target(oribi)
target_include_directories(oribi
  PUBLIC include ../framework/include ../layers/include ../datasets/include ../report/include
  PRIVATE ../framework)
target_link_libraries(oribi
  PRIVATE oribi_backend_interface oribi_framework oribi_layers oribi_datasets oribi_report oribi_cpu)
