# Each .cpp file here is one program.
file(GLOB programs CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS programs)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  oribi_configure_target(${name})
  target_link_libraries(${name} PRIVATE oribi::oribi oribi_framework_api)
endforeach()
