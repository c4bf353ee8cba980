file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oribi_add_part(oribi_layers ${sources})
target_include_directories(oribi_layers PUBLIC include)
target_link_libraries(oribi_layers PUBLIC oribi_framework_api)
