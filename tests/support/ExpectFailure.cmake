# Runs COMMAND, and passes only if it fails with REGEX in its output.
execute_process(COMMAND ${COMMAND} RESULT_VARIABLE result OUTPUT_VARIABLE output ERROR_VARIABLE output)
if(result EQUAL 0)
  message(FATAL_ERROR "The command should have failed:\n${output}")
elseif(NOT output MATCHES "${REGEX}")
  message(FATAL_ERROR "The command failed (${result}), but without \"${REGEX}\":\n${output}")
endif()
