target_sources(stillframe PRIVATE src/brief_lock.cpp)
