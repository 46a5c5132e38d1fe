find_package(PkgConfig REQUIRED)
pkg_check_modules(BenchHarfBuzz REQUIRED IMPORTED_TARGET harfbuzz)
find_file(STILLFRAME_LATIN_FONT DejaVuSans.ttf REQUIRED PATHS /usr/share/fonts
          PATH_SUFFIXES truetype/dejavu dejavu-sans-fonts TTF)

stillframe_add_benchmark(workers_bench passes.cpp calls.cpp)
target_link_libraries(workers_bench PRIVATE PkgConfig::BenchHarfBuzz)
target_compile_definitions(workers_bench PRIVATE LATIN_FONT="${STILLFRAME_LATIN_FONT}")

find_package(TBB CONFIG QUIET)
if(TBB_FOUND)
  target_link_libraries(workers_bench PRIVATE TBB::tbb)
  target_compile_definitions(workers_bench PRIVATE WITH_TBB)
endif()
find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  target_link_libraries(workers_bench PRIVATE OpenMP::OpenMP_CXX)
endif()
