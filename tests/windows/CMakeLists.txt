# Users' programs, built against an installed oribi by scripts/test-windows.
cmake_minimum_required(VERSION 3.22)
project(apps LANGUAGES C CXX)

find_package(oribi 0.1 REQUIRED COMPONENTS static)
add_subdirectory(../../examples/embed embed)
add_executable(cpp_app ../package/app/app.cpp)
target_link_libraries(cpp_app PRIVATE oribi::oribi)
add_executable(c_app ../package/app/app.c)
target_link_libraries(c_app PRIVATE oribi::oribi)
add_executable(static_c_app ../package/app/app.c)
target_link_libraries(static_c_app PRIVATE oribi::oribi_static)
