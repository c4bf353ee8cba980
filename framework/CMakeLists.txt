# Each folder is a target that sees the headers of earlier ones only, so a circle of includes cannot build.
find_package(nlohmann_json 3.10 REQUIRED)

# oribi_add_folder(TARGET FOLDER [EARLIER...]): the sources in FOLDER, which may include what the EARLIER targets show.
# Its public headers are in FOLDER/include.
function(oribi_add_folder target folder)
  cmake_path(ABSOLUTE_PATH folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  file(GLOB system_sources CONFIGURE_DEPENDS ${folder}/${ORIBI_SYSTEM}/*.cpp)
  oribi_add_part(${target} ${sources} ${system_sources})
  if(system_sources)
    oribi_isolate_on_windows(${system_sources})
  endif()
  target_include_directories(${target} PUBLIC ${folder})
  target_link_libraries(${target} PUBLIC ${ARGN})
  target_compile_definitions(${target} PRIVATE ORIBI_VERSION="${PROJECT_VERSION}" ORIBI_LIBDIR="${ORIBI_LIBDIR}")
  set_property(GLOBAL APPEND PROPERTY ORIBI_CORE_PARTS ${target})
  if(EXISTS ${folder}/include)
    target_include_directories(${target} PUBLIC ${folder}/include)
    target_include_directories(oribi_framework_api INTERFACE ${folder}/include)
    set_property(GLOBAL APPEND PROPERTY ORIBI_CORE_HEADERS ${folder}/include)
  endif()
endfunction()

# The public headers, and the helpers for messages and files that the folders outside share.
add_library(oribi_framework_api INTERFACE)
target_include_directories(oribi_framework_api INTERFACE support support/portable)

oribi_add_folder(oribi_portable support/portable ${CMAKE_DL_LIBS})
oribi_add_folder(oribi_support support oribi_portable)
oribi_add_folder(oribi_ir ir oribi_portable)
oribi_add_folder(oribi_compiler compiler oribi_ir)
file(GLOB sources CONFIGURE_DEPENDS compiler/fuser/*.cpp)
target_sources(oribi_compiler PRIVATE ${sources})
oribi_add_folder(oribi_passes compiler/passes oribi_compiler oribi_support)
oribi_add_folder(oribi_runtime runtime oribi_passes)
oribi_add_folder(oribi_ops ops oribi_runtime)
oribi_add_folder(oribi_data data oribi_ops)
oribi_add_folder(oribi_model model oribi_data)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
target_link_libraries(oribi_model PRIVATE Eigen3::Eigen)
# Alone, so that only an app that uses it links Eigen's solver.
set_source_files_properties(model/filter_initializers.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
oribi_add_folder(oribi_training training oribi_model)
file(GLOB sources CONFIGURE_DEPENDS training/callbacks/*.cpp training/distributed/*.cpp)
target_sources(oribi_training PRIVATE ${sources})
target_link_libraries(oribi_support PRIVATE nlohmann_json::nlohmann_json Threads::Threads)

# Only the modules of GPUs print and compile source.
file(GLOB sources CONFIGURE_DEPENDS compiler/printer/*.cpp)
oribi_add_part(oribi_printer ${sources})
target_include_directories(oribi_printer PUBLIC compiler/printer)
target_link_libraries(oribi_printer PUBLIC oribi_compiler)

# All that a module may use. It compiles this in, so that it needs no link to the core.
add_library(oribi_backend_interface INTERFACE)
target_link_libraries(oribi_backend_interface INTERFACE oribi_printer $<TARGET_OBJECTS:oribi_portable>
  $<TARGET_OBJECTS:oribi_ir> $<TARGET_OBJECTS:oribi_compiler> $<TARGET_OBJECTS:oribi_printer>)
