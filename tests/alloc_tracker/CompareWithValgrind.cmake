# Passes if the hooks in HOOKED count what valgrind counts in PLAIN, the same program without them.
# Start-up differs between the two, so it is the difference between two runs that is compared.
set(figures "([0-9,]+) allocs, ([0-9,]+) frees, ([0-9,]+) bytes allocated")

function(count_extra_rounds result)
  foreach(rounds 1 101)
    execute_process(COMMAND ${ARGN} --rounds ${rounds} OUTPUT_VARIABLE output ERROR_VARIABLE output
                    COMMAND_ERROR_IS_FATAL ANY)
    # valgrind's line is the last.
    string(REGEX MATCHALL "${figures}" lines "${output}")
    list(GET lines -1 line)
    string(REPLACE "," "" line "${line}")
    string(REGEX MATCHALL "[0-9]+" counts_${rounds} "${line}")
  endforeach()
  foreach(few many IN ZIP_LISTS counts_1 counts_101)
    math(EXPR extra "${many} - ${few}")
    list(APPEND extras ${extra})
  endforeach()
  set(${result} ${extras} PARENT_SCOPE)
endfunction()

count_extra_rounds(ours ${HOOKED})
count_extra_rounds(theirs valgrind --undef-value-errors=no ${PLAIN})
message(STATUS "allocations, frees, bytes: hooks ${ours}, valgrind ${theirs}")
if(NOT ours STREQUAL theirs OR ours MATCHES "^0")
  message(FATAL_ERROR "The counts differ")
endif()
