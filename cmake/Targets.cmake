# Settings that every target of the project shares.

# Sources that call the operating system lie in folders of this name.
set(ORIBI_SYSTEM posix)
if(WIN32)
  set(ORIBI_SYSTEM windows)
  # MinGW would start the names of DLLs with "lib".
  set(CMAKE_SHARED_LIBRARY_PREFIX_CXX "")
  set(CMAKE_SHARED_MODULE_PREFIX_CXX "")
endif()

# Keeps the macros of <windows.h> away from the other files of a unity build.
function(oribi_isolate_on_windows)
  if(WIN32)
    set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
endfunction()

function(oribi_sanitize_target target)
  set(flags -fsanitize=${ORIBI_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND ORIBI_SANITIZE MATCHES "address")
    # A check at every pointer is most of what the sanitizers cost to compile. AddressSanitizer catches null and freed
    # pointers anyway, and the fuzzers, which Clang builds, have every check.
    list(APPEND flags -fno-sanitize=null,vptr,alignment --param=asan-instrumentation-with-call-threshold=0)
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${flags}>")
  target_link_options(${target} PRIVATE -fsanitize=${ORIBI_SANITIZE})
endfunction()

function(oribi_configure_target target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
  if(WIN32)
    target_compile_definitions(${target} PRIVATE NOMINMAX WIN32_LEAN_AND_MEAN)
  endif()
  if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # A unity build has more sections than a plain object file holds. Users compile inline functions for themselves.
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-Wa,-mbig-obj;-fno-keep-inline-dllexport>")
  endif()
  if(MSVC)
    # The warnings left out are for narrowing, as with GCC, and for standard types in exported classes.
    target_compile_options(${target} PRIVATE
      "$<$<COMPILE_LANGUAGE:CXX>:/W3;/utf-8;/bigobj;/Zc:preprocessor;/wd4244;/wd4267;/wd4305;/wd4251;/wd4275>")
    target_compile_definitions(${target} PRIVATE _CRT_SECURE_NO_WARNINGS _CRT_NONSTDC_NO_WARNINGS)
  else()
    # Without contraction, a fused kernel rounds exactly as the ops that it replaces, on every processor.
    target_compile_options(${target} PRIVATE
      "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-ffp-contract=off;-fno-math-errno>")
    if(ORIBI_WARNINGS_AS_ERRORS)
      target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-Werror>")
    endif()
    # GCC 12 sees overlaps in std::string concatenation that are not there (GCC bug 105329).
    if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
      target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>")
    elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
      # Later ones warn of any reference that a call with a temporary argument returns, whatever it refers to.
      target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-Wno-dangling-reference>")
    endif()
  endif()
  if(ORIBI_SANITIZE)
    oribi_sanitize_target(${target})
  endif()
endfunction()

# One folder's share of the library. A part sees only the headers of the targets that it links, which is what
# enforces the layering; bindings/cpp/ joins the parts.
function(oribi_add_part target)
  add_library(${target} OBJECT ${ARGN})
  oribi_configure_target(${target})
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    target_compile_options(${target} PRIVATE -fno-semantic-interposition)  # Lets public functions be inlined.
  endif()
  if(NOT MSVC)
    # A project that sets no build type should not get kernels that are twenty times slower.
    target_compile_options(${target} PRIVATE $<$<CONFIG:>:-O2>)
  endif()
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    # So that the linker can drop what a program does not call.
    target_compile_options(${target} PRIVATE
      "$<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:-ffunction-sections;-fdata-sections>")
  endif()
  cmake_language(EVAL CODE "cmake_language(DEFER CALL oribi_note_external_libraries ${target})")
endfunction()
