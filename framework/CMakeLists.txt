# All that a backend may use. Modules compile it in, so that they need no link to the core.
oribi_add_part(oribi_backend_interface
  backend/compile_cache.cpp backend/custom_kernel.cpp backend/tails.cpp
  backend/device.cpp backend/patterns.cpp backend/program.cpp backend/${ORIBI_SYSTEM}/shared_library.cpp)
target_include_directories(oribi_backend_interface PUBLIC backend)
target_link_libraries(oribi_backend_interface PUBLIC ${CMAKE_DL_LIBS})

# The public headers, and the helpers for messages and files that the other folders share.
add_library(oribi_framework_api INTERFACE)
target_include_directories(oribi_framework_api INTERFACE include support)

find_package(nlohmann_json 3.10 REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS
  core/*.cpp ops/*.cpp graph/*.cpp data/*.cpp training/*.cpp callbacks/*.cpp io/*.cpp doctor/*.cpp support/*.cpp
  distributed/*.cpp)
file(GLOB system_sources CONFIGURE_DEPENDS support/${ORIBI_SYSTEM}/*.cpp)
oribi_add_part(oribi_framework ${sources} ${system_sources})
oribi_isolate_on_windows(${system_sources} backend/windows/shared_library.cpp)
target_include_directories(oribi_framework PRIVATE .)
target_compile_definitions(oribi_framework PRIVATE ORIBI_VERSION="${PROJECT_VERSION}" ORIBI_LIBDIR="${ORIBI_LIBDIR}")
target_link_libraries(oribi_framework
  PUBLIC oribi_framework_api
  PRIVATE oribi_backend_interface nlohmann_json::nlohmann_json Threads::Threads)
