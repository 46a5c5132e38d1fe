target_sources(stillframe PRIVATE src/check.cpp src/find_runtime_elf.cpp src/scopes.cpp)

add_library(stillframe_alloc_hooks STATIC
            hooks/counting.cpp hooks/malloc_linux.cpp hooks/operators.cpp hooks/platform_linux.cpp
            hooks/runtime.cpp hooks/sanitizer_linux.cpp)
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
