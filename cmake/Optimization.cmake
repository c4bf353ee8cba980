# How hard each part is optimized. A release's -O3 would mostly cost build time and room: a static app that only
# predicts, built with the default preset, is to stay under 3.73 MB once stripped.
if(MSVC)
  return()
endif()

function(oribi_optimize_release level)
  foreach(target IN LISTS ARGN)
    if(TARGET ${target})
      target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O${level}>)
    endif()
  endforeach()
endfunction()

# Files with inner loops, or that each prediction runs, in a part that is compiled for size.
function(oribi_optimize_files target folder)
  list(TRANSFORM ARGN PREPEND ${folder}/ OUTPUT_VARIABLE files)
  set_property(SOURCE ${files} TARGET_DIRECTORY ${target} APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
endfunction()

oribi_optimize_release(2 oribi_cpu oribi_portable oribi_support oribi_ir oribi_runtime oribi_printer)
oribi_optimize_release(1 oribi_data oribi_keras oribi_cli oribi_command_line oribi_example_support oribi_opencl)
oribi_optimize_release(s oribi_compiler oribi_passes oribi_ops oribi_model oribi_training oribi_layers
  oribi_native_format oribi_c_api oribi_doctor oribi_report oribi_onnx_core oribi_onnx)
oribi_optimize_release(0 layer_generator)
oribi_optimize_files(oribi_layers layers tokenizer.cpp)
oribi_optimize_files(oribi_model framework/model filter_initializers.cpp predict.cpp prediction_workspace.cpp predictor.cpp
  stream.cpp)
oribi_optimize_files(oribi_native_format formats/native native_file.cpp npy.cpp)
# What the CPU's plain loops need of -O3. clang-tidy refuses flags that only GCC has.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT ORIBI_FOR_CLANG_TIDY AND NOT ORIBI_SANITIZE)
  target_compile_options(oribi_cpu PRIVATE -ftree-vectorize -fvect-cost-model=dynamic -funswitch-loops)
endif()

target_compile_options(oribi_cpu PRIVATE $<$<CONFIG:Quick>:-O2>)  # The build type of the wine preset.
if(ORIBI_SANITIZE)
  target_compile_options(oribi_cpu PRIVATE -O1)  # Unoptimized kernels would take longer to test than these to compile.
endif()
