stillframe_add_benchmark(pool_bench rent_bench.cpp containers_bench.cpp)

# tcmalloc comes first, so it is the process's malloc. The others are loaded to be called by name.
stillframe_use_tcmalloc(pool_bench)
find_library(JEMALLOC_LIBRARY jemalloc)
target_link_libraries(pool_bench PRIVATE
  $<$<BOOL:${JEMALLOC_LIBRARY}>:${JEMALLOC_LIBRARY}> mimalloc ${CMAKE_DL_LIBS})
target_compile_definitions(pool_bench PRIVATE
                           STILLFRAME_MIMALLOC_SONAME="$<TARGET_SONAME_FILE_NAME:mimalloc>")
