# The test programs on OpenCL. PoCL takes a second or two to compile each kernel, so a default run has a part of them,
# and `ctest -C opencl` has all.
if(NOT TARGET oribi_opencl)
  return()
endif()

# oribi_test_on_opencl(ENTRY PROGRAM [FULL] [ENVIRONMENT NAME=VALUE...] [ARGUMENTS FLAG...])
function(oribi_test_on_opencl entry program)
  cmake_parse_arguments(PARSE_ARGV 2 "" FULL "" "ENVIRONMENT;ARGUMENTS")
  if(NOT TARGET ${program}_test)
    return()
  endif()
  set(when "")
  if(_FULL)
    set(when CONFIGURATIONS opencl)
  endif()
  add_dependencies(${program}_test oribi_opencl)
  add_test(NAME ${entry} COMMAND ${program}_test ${_ARGUMENTS} ${when})
  # One at a time, so that each finds the kernels that those before it compiled.
  set_tests_properties(${entry} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 3600 RESOURCE_LOCK opencl
    ENVIRONMENT "ORIBI_TEST_DEVICE=opencl;POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/pocl-cache;${_ENVIRONMENT}")
endfunction()

add_executable(opencl_test opencl/devices.cpp)
oribi_configure_target(opencl_test)
target_include_directories(opencl_test PRIVATE ${core_headers})
target_link_libraries(opencl_test PRIVATE oribi_test_support)
oribi_test_on_opencl(opencl opencl)

find_path(ORIBI_OPENCL_LAYER_INCLUDE_DIR CL/cl_layer.h)
if(ORIBI_OPENCL_LAYER_INCLUDE_DIR AND UNIX)
  add_library(oribi_strict_driver MODULE opencl/strict_driver.cpp)
  oribi_configure_target(oribi_strict_driver)
  target_include_directories(oribi_strict_driver SYSTEM PRIVATE ${ORIBI_OPENCL_LAYER_INCLUDE_DIR})
  add_dependencies(opencl_test oribi_strict_driver)
endif()

oribi_test_on_opencl(opencl_some_ops ops ENVIRONMENT ORIBI_TEST_OPENCL=no-float64 ARGUMENTS
  "-tc=rows: image chains,rows: matmul,rows: batch norm,dropout draws*,a long sum does not drift"
  "-sc=conv2d+bias+relu+pool+dropout 3x3 same*,conv2d+bias+relu+pool+dropout 5x5*,deep dense*,batch_norm_training+relu #9")
oribi_test_on_opencl(opencl_some_graphs ops ENVIRONMENT ORIBI_TEST_GRAPHS=2 ARGUMENTS "-tc=random graphs*")
set(one_fit "-tc=fit*matches Keras")
oribi_test_on_opencl(opencl_some_training training ARGUMENTS ${one_fit})

foreach(program ops core layers training keras custom_kernel)
  oribi_test_on_opencl(opencl_${program} ${program} FULL)
endforeach()
oribi_test_on_opencl(opencl_specialized ops FULL ENVIRONMENT "ORIBI_TEST_OPENCL=specialize no-float64" ARGUMENTS
  "-tc=rows: image chains" "-sc=conv2d+bias+relu+pool+dropout 5x5*")
oribi_test_on_opencl(opencl_long_indices training FULL ENVIRONMENT ORIBI_TEST_OPENCL=long-indices ARGUMENTS ${one_fit})
oribi_test_on_opencl(opencl_small_groups training FULL
  ENVIRONMENT POCL_MAX_WORK_GROUP_SIZE=16 ARGUMENTS "-tc=a step on odd nets*")
