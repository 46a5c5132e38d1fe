# Has WRITER write a report page in FOLDER, and runs page_test.js on it in headless Chromium.
find_program(chromium NAMES chromium chromium-browser google-chrome REQUIRED)
file(REMOVE_RECURSE ${FOLDER})
file(MAKE_DIRECTORY ${FOLDER})
execute_process(COMMAND ${WRITER} ${FOLDER}/report.html COMMAND_ERROR_IS_FATAL ANY)
file(READ ${FOLDER}/report.html page)
file(READ ${CMAKE_CURRENT_LIST_DIR}/page_test.js script)
file(WRITE ${FOLDER}/test.html "${page}<script>{${script}}</script>")

set(flags --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
          --disable-component-update --disable-sync --window-size=1200,900)
execute_process(COMMAND id -u OUTPUT_VARIABLE user OUTPUT_STRIP_TRAILING_WHITESPACE)
if(user EQUAL 0)
  list(APPEND flags --no-sandbox)  # Chromium refuses to start as root without it
endif()
execute_process(COMMAND ${chromium} ${flags} --enable-logging=stderr --user-data-dir=${FOLDER}/profile
                        --dump-dom ${FOLDER}/test.html
                OUTPUT_VARIABLE dom ERROR_VARIABLE log TIMEOUT 120)
string(REGEX MATCH "<body>RESULT: [^<]*" result "${dom}")
if(NOT result MATCHES "RESULT: passed")
  message(FATAL_ERROR "The page failed. ${result}\n${log}")
endif()
