find_package(doctest 2.4 REQUIRED)

if(NOT MSVC)
  add_compile_options(-O0)  # Optimizing the tests' own code would take far longer than running it.
endif()

set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_SOURCE_DIR}/support/NoUserSettings.cmake)

# For tests of internals.
set(core_headers $<TARGET_PROPERTY:oribi_training,INTERFACE_INCLUDE_DIRECTORIES> ${PROJECT_SOURCE_DIR}/formats/native
  ${PROJECT_SOURCE_DIR}/tools/doctor)
set(backend_headers $<TARGET_PROPERTY:oribi_printer,INTERFACE_INCLUDE_DIRECTORIES>)

add_library(oribi_test_support OBJECT support/main.cpp support/testing.cpp)
oribi_configure_target(oribi_test_support)
target_include_directories(oribi_test_support PUBLIC .)
target_compile_definitions(oribi_test_support
  PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS DOCTEST_CONFIG_USE_STD_HEADERS
  PRIVATE ORIBI_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(oribi_test_support PUBLIC oribi::oribi oribi_framework_api doctest::doctest $<$<PLATFORM_ID:Windows>:ws2_32>)
oribi_isolate_on_windows(support/main.cpp data/loopback_server.cpp examples/process.cpp
  examples/windows_process.cpp)

# Makes the program NAME_test, and the CTest entry NAME, from the sources in the folder NAME.
function(oribi_add_test_program name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_executable(${name}_test ${sources})
  oribi_configure_target(${name}_test)
  target_link_libraries(${name}_test PRIVATE oribi_test_support)
  add_test(NAME ${name} COMMAND ${name}_test)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT ORIBI_TEST_DEVICE=cpu TIMEOUT 600)
endfunction()

# Runs a test program on the GPU too. CTest reports it as skipped where there is none.
function(oribi_test_on_gpu name)
  add_test(NAME ${name}_cuda COMMAND ${name}_test)
  set_tests_properties(${name}_cuda PROPERTIES ENVIRONMENT ORIBI_TEST_DEVICE=cuda SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

oribi_add_test_program(ops)
oribi_test_on_gpu(ops)
set(cpu_targets portable sse4 avx2 avx512)
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(cpu_targets portable neon)
endif()
foreach(target ${cpu_targets})
  add_test(NAME ops_${target} COMMAND ops_test "-tc=*vector kernels,a window of zeros*,functions hold*")
  set_tests_properties(ops_${target} PROPERTIES
    ENVIRONMENT "ORIBI_TEST_DEVICE=cpu;ORIBI_CPU_TARGET=${target}" SKIP_REGULAR_EXPRESSION "this processor runs only")
endforeach()

oribi_add_test_program(compiler)
target_sources(compiler_test PRIVATE ops/graph_builder.cpp ops/random_graph_check.cpp ops/random_steps.cpp)
target_include_directories(compiler_test PRIVATE ${core_headers} ${PROJECT_SOURCE_DIR}/framework/compiler/printer)
target_link_libraries(compiler_test PRIVATE $<TARGET_OBJECTS:oribi_printer>)
if(NOT MSVC)
  set_source_files_properties(compiler/evaluation.cpp PROPERTIES COMPILE_OPTIONS -O2)  # Its tests' time is spent here.
endif()

oribi_add_test_program(layers)
oribi_test_on_gpu(layers)
target_include_directories(layers_test PRIVATE ${core_headers})

oribi_add_test_program(metrics)
oribi_test_on_gpu(metrics)
oribi_add_test_program(applications)
oribi_test_on_gpu(applications)

oribi_add_test_program(data)
find_package(ZLIB REQUIRED)
target_include_directories(data_test PRIVATE ${core_headers} ../datasets)
target_link_libraries(data_test PRIVATE ZLIB::ZLIB Threads::Threads)
oribi_add_test_program(stb_clash)
target_include_directories(stb_clash_test SYSTEM PRIVATE ${ORIBI_STB_INCLUDE_DIR})
oribi_add_test_program(callbacks)
oribi_test_on_gpu(callbacks)
oribi_add_test_program(tutorials)
oribi_test_on_gpu(tutorials)
if(ORIBI_BUILD_EXAMPLES)
  oribi_add_test_program(examples)
  oribi_test_on_gpu(examples)
  add_dependencies(examples_test oribi_examples)
endif()

oribi_add_test_program(cli)
oribi_test_on_gpu(cli)
target_sources(cli_test PRIVATE examples/process.cpp examples/${ORIBI_SYSTEM}_process.cpp)
target_compile_definitions(cli_test PRIVATE $<$<TARGET_EXISTS:oribi::keras>:ORIBI_CLI_HAS_KERAS>)
add_dependencies(cli_test oribi_cli)
if(NOT MSVC)
  add_subdirectory(c_api)  # It uses POSIX threads.
endif()

if(TARGET oribi_mpi AND ORIBI_BUILD_EXAMPLES)
  oribi_add_test_program(distributed)
  oribi_test_on_gpu(distributed)
  target_sources(distributed_test PRIVATE examples/process.cpp examples/posix_process.cpp examples/tiny_data.cpp)
  target_include_directories(distributed_test PRIVATE ${core_headers})
  add_dependencies(distributed_test oribi_mpi oribi_cli cifar10_quick)
else()
  add_test(NAME distributed COMMAND ${CMAKE_COMMAND} -E echo "SKIPPED: distributed training needs MPI and the examples")
  set_tests_properties(distributed PROPERTIES SKIP_REGULAR_EXPRESSION SKIPPED)
endif()

if(TARGET oribi::keras)
  find_package(LibArchive REQUIRED)
  oribi_add_test_program(keras)
  oribi_test_on_gpu(keras)
  target_include_directories(keras_test PRIVATE ../formats/keras)
  target_include_directories(keras_test SYSTEM PRIVATE ${ORIBI_HDF5_INCLUDE_DIR})
  target_link_libraries(keras_test PRIVATE oribi::keras_static LibArchive::LibArchive Threads::Threads)
endif()

if(TARGET oribi::onnx)
  oribi_add_test_program(onnx)
  oribi_test_on_gpu(onnx)
  target_link_libraries(onnx_test PRIVATE oribi::onnx_static)
endif()

oribi_add_test_program(fuzz)
include(fuzz/Fuzzer.cmake)

oribi_add_test_program(custom_kernel)
oribi_test_on_gpu(custom_kernel)
target_sources(custom_kernel_test PRIVATE ../backends/cuda/libraries/nvrtc.cpp)
target_include_directories(custom_kernel_test PRIVATE ../backends/cuda ${backend_headers})
target_link_libraries(custom_kernel_test PRIVATE Threads::Threads $<TARGET_OBJECTS:oribi_printer>)

add_subdirectory(stand_in)
foreach(name core training)
  oribi_add_test_program(${name})
  oribi_test_on_gpu(${name})
  oribi_test_on_stand_in(${name})
  target_include_directories(${name}_test PRIVATE ${core_headers})
  target_link_libraries(${name}_test PRIVATE Threads::Threads)
endforeach()
add_dependencies(core_test oribi_stand_in_child)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  oribi_add_test_program(doctor)
  oribi_test_on_gpu(doctor)
  add_subdirectory(doctor)
endif()
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
target_link_libraries(training_test PRIVATE Eigen3::Eigen)
target_sources(training_test PRIVATE support/allocations.cpp)
if(ORIBI_SANITIZE MATCHES "address")
  # Without the cases that take minutes there: large blocks, and a mutation like those of `fuzz`.
  add_test(NAME ops_short COMMAND ops_test "-tce=rows: * blocks,random convnets 1,random convnets 2,random convnets 3")
  add_test(NAME training_short COMMAND training_test "-tce=*large net's blocks*,a description with any one value wrong*")
  set_tests_properties(ops_short training_short PROPERTIES
    ENVIRONMENT "ORIBI_TEST_DEVICE=cpu;ORIBI_TEST_GRAPHS=100" TIMEOUT 900)
endif()
if(ORIBI_SANITIZE STREQUAL "thread")
  add_test(NAME training_threads COMMAND training_test --test-suite=threads)
  set_tests_properties(training_threads PROPERTIES ENVIRONMENT ORIBI_TEST_DEVICE=cpu TIMEOUT 600)
endif()

include(opencl/Tests.cmake)

find_package(Python3 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  # Not the imported target, which a cross-build would start through its emulator.
  add_test(NAME python_reads_models COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/fixtures/models/check.py)
  set_tests_properties(python_reads_models PROPERTIES SKIP_RETURN_CODE 77)
  add_test(NAME race_standings COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/benchmarks/test_standings.py)
endif()
add_subdirectory(package)
