stillframe_add_program(find_the_line find_the_line.cpp)
target_link_libraries(find_the_line PRIVATE stillframe::alloc_hooks)
# Files and lines come from debug information, which costs nothing at run time.
target_compile_options(find_the_line PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-g>)

if(BUILD_TESTING)
  add_test(NAME find_the_line_fixed COMMAND find_the_line --fixed)
  if(STILLFRAME_CALL_SITES)
    add_test(NAME find_the_line COMMAND find_the_line)
    set_tests_properties(find_the_line PROPERTIES PASS_REGULAR_EXPRESSION
                         "Recurring sites[^\n]*\n[^\n]*\n[^\n]*Hud::DrawScore[^\n]*find_the_line.cpp:")
  endif()
endif()
