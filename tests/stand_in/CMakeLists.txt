# Modules that pass for the CUDA one. Each lies in a folder of its own, which only ORIBI_MODULE_PATH leads to.
function(oribi_add_stand_in name)
  add_library(oribi_stand_in_${name} MODULE ${name}.cpp)
  oribi_configure_target(oribi_stand_in_${name})
  set_target_properties(oribi_stand_in_${name} PROPERTIES
    OUTPUT_NAME oribi_cuda LIBRARY_OUTPUT_DIRECTORY $<1:${CMAKE_CURRENT_BINARY_DIR}/${name}>)
  target_link_libraries(oribi_stand_in_${name} PRIVATE ${ARGN})
endfunction()

oribi_add_stand_in(lazy_device oribi_cpu oribi_backend_interface)
oribi_add_stand_in(other_version oribi_backend_interface)

add_executable(oribi_stand_in_child child.cpp)
oribi_configure_target(oribi_stand_in_child)
set_target_properties(oribi_stand_in_child PROPERTIES
  OUTPUT_NAME child RUNTIME_OUTPUT_DIRECTORY $<1:${CMAKE_CURRENT_BINARY_DIR}>)
target_link_libraries(oribi_stand_in_child PRIVATE oribi_command_line)

# Runs a test program on the lazy device too.
function(oribi_test_on_stand_in name)
  add_dependencies(${name}_test oribi_stand_in_lazy_device oribi_stand_in_other_version)
  add_test(NAME ${name}_stand_in COMMAND ${name}_test)
  set_tests_properties(${name}_stand_in PROPERTIES TIMEOUT 600
    ENVIRONMENT "ORIBI_TEST_DEVICE=cuda;ORIBI_MODULE_PATH=$<TARGET_FILE_DIR:oribi_stand_in_lazy_device>")
endfunction()
