include(CMakeDependentOption)

# A parent project that has no libdw gets the library and the hooks all the same, without call sites.
find_path(STILLFRAME_LIBDW_INCLUDE_DIR elfutils/libdwfl.h)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CROSSCOMPILING OR STILLFRAME_LIBDW_INCLUDE_DIR)
  set(call_sites_by_default ON)
else()
  set(call_sites_by_default OFF)
endif()
cmake_dependent_option(STILLFRAME_CALL_SITES "Record call stacks, with libunwind and libdw"
                       ${call_sites_by_default} [[CMAKE_SYSTEM_NAME STREQUAL "Linux"]] OFF)
if(STILLFRAME_CALL_SITES AND NOT STILLFRAME_LIBDW_INCLUDE_DIR)
  message(FATAL_ERROR "Call sites need libdw's headers (Debian: libdw-dev). "
                      "Install them, or configure with -DSTILLFRAME_CALL_SITES=OFF.")
endif()
find_package(nlohmann_json 3.9 CONFIG REQUIRED)

# The log and the reports, for FrameTracker and for the command. None of it runs per allocation, so
# it takes the optimization level that builds fastest.
file(READ src/report_page.html REPORT_PAGE)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/report_page.html)
configure_file(src/report_page.h.in generated/report_page.h @ONLY)
add_library(stillframe_reports OBJECT src/frame_log.cpp src/report.cpp src/report_json.cpp
                                      src/report_text.cpp src/site_namer.cpp)
stillframe_library_defaults(stillframe_reports)
target_include_directories(stillframe_reports PUBLIC include
                           PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(stillframe_reports PUBLIC fmt::fmt PRIVATE nlohmann_json::nlohmann_json)
set(build_quickly $<$<AND:$<NOT:$<CONFIG:Debug>>,$<NOT:$<BOOL:${MSVC}>>>:-O1>)
target_compile_options(stillframe_reports PRIVATE ${build_quickly})

target_sources(stillframe PRIVATE src/check.cpp src/find_runtime_elf.cpp src/frame_tracker.cpp
                                  src/scopes.cpp $<TARGET_OBJECTS:stillframe_reports>)
target_link_libraries(stillframe PRIVATE fmt::fmt)

set(hook_sources hooks/counting.cpp hooks/operators.cpp hooks/recorder.cpp hooks/runtime.cpp
                 hooks/witness.cpp hooks/malloc_linux.cpp hooks/platform_linux.cpp
                 hooks/sanitizer_linux.cpp)
if(STILLFRAME_CALL_SITES)
  list(APPEND hook_sources hooks/stacks_linux.cpp hooks/symbolizer_libdw.cpp)
  # Not per source file: CMake then passes /usr/include as -isystem, which breaks #include_next.
  include_directories(SYSTEM ${STILLFRAME_LIBDW_INCLUDE_DIR})
else()
  list(APPEND hook_sources hooks/stacks_none.cpp)
endif()

add_library(stillframe_alloc_hooks STATIC ${hook_sources})
add_library(stillframe::alloc_hooks ALIAS stillframe_alloc_hooks)
stillframe_library_defaults(stillframe_alloc_hooks)
set_target_properties(stillframe_alloc_hooks PROPERTIES EXPORT_NAME alloc_hooks)
target_link_libraries(stillframe_alloc_hooks PUBLIC stillframe PRIVATE ${CMAKE_DL_LIBS})
target_link_options(stillframe_alloc_hooks INTERFACE
  # Nothing refers to the hooks, so the linker must be told to take them out of the archive.
  LINKER:--undefined=stillframe_runtime_v1
  # Plugins and preloaded hooks find the counters by this name.
  LINKER:--export-dynamic-symbol=stillframe_runtime_v1
  # With malloc defined here, the program's own allocator library would look unneeded.
  LINKER:--no-as-needed)

if(STILLFRAME_INSTALL)
  install(TARGETS stillframe_alloc_hooks EXPORT stillframe)
endif()
