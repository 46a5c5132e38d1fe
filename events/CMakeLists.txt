if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(process_barrier src/process_barrier_linux.cpp)
elseif(WIN32)
  set(process_barrier src/process_barrier_windows.cpp)
else()
  set(process_barrier src/process_barrier_none.cpp)
endif()
target_sources(stillframe PRIVATE
  src/biased_lock.cpp src/drain_pacer.cpp src/listeners.cpp src/reports.cpp src/wait_list.cpp
  ${process_barrier})
