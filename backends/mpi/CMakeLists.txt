# The MPI module, which the library loads for a distributed `fit`. Nothing else links MPI.
set(ORIBI_MPI AUTO CACHE STRING "Build the MPI module: AUTO (if MPI is found), ON or OFF")
if(NOT ORIBI_MPI)
  return()
endif()

set(missing "")
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(MPI_CXX_SKIP_MPICXX ON)  # Only the C interface is used.
  find_package(MPI 3 QUIET COMPONENTS CXX)
  if(NOT MPI_CXX_FOUND)
    set(missing "MPI was not found")
  endif()
else()
  set(missing "it is for Linux only")
endif()
if(missing AND ORIBI_MPI STREQUAL "AUTO")
  message(STATUS "oribi: building without distributed training, because ${missing}.")
  return()
elseif(missing)
  message(FATAL_ERROR "ORIBI_MPI is ON, but ${missing}.")
endif()

add_library(oribi_mpi MODULE cores.cpp job.cpp sum_thread.cpp)
add_library(oribi::mpi_module ALIAS oribi_mpi)
oribi_configure_target(oribi_mpi)
set_target_properties(oribi_mpi PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  INSTALL_RPATH_USE_LINK_PATH ON  # On a cluster, MPI seldom lies where the system looks.
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/oribi)
target_include_directories(oribi_mpi PRIVATE ../../framework/ir ../../framework/support/portable)
target_link_libraries(oribi_mpi PRIVATE MPI::MPI_CXX Threads::Threads)
