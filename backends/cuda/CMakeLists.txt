# The CUDA backend: a module that the library loads at run time. It links the CUDA runtime statically and loads
# cuBLAS, cuDNN and NVML only when it needs them.
set(ORIBI_CUDA_ARCHITECTURES "" CACHE STRING
  "GPUs to build for: a list such as 86;90a, \"all\" for a package, or empty for those in this machine (else any)")

if(NOT ORIBI_CUDA)
  return()
endif()
include(Toolkit.cmake)
oribi_find_nvcc(problem nvcc_version)
if(NOT problem STREQUAL "")
  unset(CMAKE_CUDA_COMPILER CACHE)  # So that the next run finds a toolkit that was installed meanwhile.
  if(NOT ORIBI_CUDA STREQUAL "AUTO")
    message(FATAL_ERROR "ORIBI_CUDA is ON, but ${problem}. scripts/setup-cuda installs CUDA.")
  endif()
  message(NOTICE "oribi: building without CUDA, because ${problem}. scripts/setup-cuda installs CUDA.")
  return()
endif()

oribi_choose_cuda_architectures(architectures ${nvcc_version})
set(CMAKE_CUDA_ARCHITECTURES ${architectures})
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)

# The text of what is compiled at run time goes into the module, without its includes.
set(texts "")
set(files run_time.cuh divisor.hpp basics.cuh values.cuh dialect.cuh constants.hpp async_copy.cuh warp_product.cuh tile_results.cuh
  product_tiles.cuh product.cu band_source.cuh band_product.cu dense.cu head.cu warpgroup.cuh pointwise.cuh halo.cuh depthwise.cuh
  chain_forms.hpp chain_boxes.cuh chain_stages.cuh sequence_forms.hpp recurrence.cuh attention.cuh)
list(TRANSFORM files PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/kernels/)
foreach(file ${files} ${CMAKE_CURRENT_SOURCE_DIR}/../../framework/ir/oribi/backend/random_bits.hpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  string(REGEX REPLACE "#(include|pragma once)[^\n]*\n" "" text "${text}")
  string(REPLACE "ORIBI_HOST_DEVICE " "" text "${text}")
  cmake_path(GET file FILENAME name)
  string(APPEND texts "{\"${name}\", R\"cuda(${text})cuda\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/run_time_sources.inc CONTENT "@texts@" @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp libraries/*.cpp lowering/*.cpp)
file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cu)
add_library(oribi_cuda MODULE ${sources} ${kernels})
oribi_configure_target(oribi_cuda)
set_target_properties(oribi_cuda PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  CUDA_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/oribi)
if(CMAKE_VERSION VERSION_LESS 3.25.2)
  # These do not know nvcc's flag for C++20.
  set_target_properties(oribi_cuda PROPERTIES COMPILE_FEATURES "" INTERFACE_COMPILE_FEATURES "")
  target_compile_options(oribi_cuda PRIVATE -std=c++20)
endif()
target_include_directories(oribi_cuda PRIVATE . ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(oribi_cuda PRIVATE oribi_backend_interface CUDA::cudart_static Threads::Threads)
string(REPLACE ";" " " built_for "${architectures}")
set(library_folder ${CUDAToolkit_LIBRARY_DIR})
set(host_flags -Wall,-Wextra)
if(MSVC)
  set(library_folder ${CUDAToolkit_BIN_DIR}/x64)  # Where the DLLs are.
  set(host_flags /utf-8,/bigobj,/Zc:preprocessor)
endif()
target_compile_definitions(oribi_cuda PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:ORIBI_CUDA_BUILT_FOR=\"${built_for}\";ORIBI_CUDA_LIBRARY_DIR=\"${library_folder}\">")
target_compile_options(oribi_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-Xcompiler=${host_flags}>")
if(ORIBI_WARNINGS_AS_ERRORS)
  target_compile_options(oribi_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()

find_path(ORIBI_CUDNN_INCLUDE_DIR cudnn_graph.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ENV CUDNN_HOME PATH_SUFFIXES include)
if(NOT ORIBI_CUDNN_INCLUDE_DIR)
  message(NOTICE "oribi: building without cuDNN, because the headers of cuDNN 9 were not found.")
  return()
endif()
find_path(ORIBI_CUDNN_FRONTEND_INCLUDE_DIR cudnn_frontend.h PATH_SUFFIXES include
  HINTS ${PROJECT_BINARY_DIR}/cudnn-frontend ${ORIBI_CUDNN_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
if(NOT ORIBI_CUDNN_FRONTEND_INCLUDE_DIR)
  message(NOTICE "oribi: building without cuDNN, because the headers of cudnn-frontend were not found. To get them:\n"
    "  pip install --no-deps --target ${PROJECT_BINARY_DIR}/cudnn-frontend nvidia-cudnn-frontend==1.18.0")
  return()
endif()
target_include_directories(oribi_cuda SYSTEM PRIVATE ${ORIBI_CUDNN_INCLUDE_DIR} ${ORIBI_CUDNN_FRONTEND_INCLUDE_DIR})
target_compile_definitions(oribi_cuda PRIVATE $<$<COMPILE_LANGUAGE:CXX>:ORIBI_HAS_CUDNN>)
# The frontend's macros must reach no other file. It only describes work, and takes long to optimize.
set_source_files_properties(libraries/cudnn.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O1>)
