target_sources(stillframe PRIVATE
  src/backend.cpp
  src/brief_lock.cpp
  src/frame_arena.cpp
  src/platform_posix.cpp
  src/pool.cpp
  src/pool_resource.cpp
  src/shared_queue.cpp
  src/thread_cache.cpp
  src/upstream.cpp)
target_link_libraries(stillframe PRIVATE ${CMAKE_DL_LIBS})

if(NOT STILLFRAME_USE_MIMALLOC)
  target_sources(stillframe PRIVATE src/mimalloc_absent.cpp)
else()
  target_sources(stillframe PRIVATE src/mimalloc_loaded.cpp)
  target_compile_definitions(stillframe PRIVATE
    STILLFRAME_MIMALLOC_SONAME="$<TARGET_SONAME_FILE_NAME:mimalloc>"
    STILLFRAME_MIMALLOC_PATH="$<TARGET_SONAME_FILE:mimalloc>")
endif()
