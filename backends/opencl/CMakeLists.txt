# The OpenCL backend: a module that the library loads at run time. It needs only OpenCL's headers to build, and loads
# OpenCL itself and CLBlast when it runs.
if(NOT ORIBI_OPENCL)
  return()
endif()
find_path(ORIBI_OPENCL_INCLUDE_DIR CL/cl.h)
if(NOT ORIBI_OPENCL_INCLUDE_DIR AND ORIBI_OPENCL STREQUAL "AUTO")
  message(NOTICE "oribi: building without OpenCL, because CL/cl.h was not found.")
  return()
elseif(NOT ORIBI_OPENCL_INCLUDE_DIR)
  message(FATAL_ERROR "ORIBI_OPENCL is ON, but CL/cl.h was not found.")
endif()

# The kernels' source goes into the module, as one string for each section.
file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cl)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernels})
set(sections "")
foreach(file IN LISTS kernels)
  file(READ ${file} text)
  string(FIND "${text}" "\n//= " start)
  string(SUBSTRING "${text}" ${start} -1 text)
  string(APPEND sections "${text}")
endforeach()
string(REGEX REPLACE "\n//= ([a-z0-9_]+)" ")cl\"},\n{\"\\1\", R\"cl(" sections "${sections}")
file(CONFIGURE OUTPUT generated/sections.inc CONTENT [[{"", R"cl(@sections@)cl"}]] @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp libraries/*.cpp lowering/*.cpp)
add_library(oribi_opencl MODULE ${sources})
add_library(oribi::opencl_module ALIAS oribi_opencl)
oribi_configure_target(oribi_opencl)
set_target_properties(oribi_opencl PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib/oribi>)
target_include_directories(oribi_opencl PRIVATE . ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_include_directories(oribi_opencl SYSTEM PRIVATE ${ORIBI_OPENCL_INCLUDE_DIR})
target_link_libraries(oribi_opencl PRIVATE oribi_backend_interface Threads::Threads)
