find_package(CLI11 REQUIRED)
find_path(ASIO_INCLUDE_DIR asio.hpp REQUIRED)

add_executable(orrery-bench EXCLUDE_FROM_ALL main.cpp attachable.cpp with_orrery.cpp with_asio.cpp)
target_include_directories(orrery-bench SYSTEM PRIVATE ${ASIO_INCLUDE_DIR})
target_link_libraries(orrery-bench PRIVATE orrery orrery_host CLI11::CLI11)
# Asio 1.22 does not notice by itself that clang has coroutines.
target_compile_definitions(orrery-bench PRIVATE ASIO_HAS_CO_AWAIT ASIO_HAS_STD_COROUTINE)

target_sources(orrery-bench PRIVATE network.cpp network_with_asio.cpp with_tokio.cpp)
target_link_libraries(orrery-bench PRIVATE OpenSSL::SSL)
target_compile_definitions(orrery-bench PRIVATE
  ORRERY_WITH_TOKIO="${PROJECT_BINARY_DIR}/tokio/target/release/with-tokio")

# With io_uring Asio is another library by the same name, so this copy gets a namespace of its own.
add_library(bench_asio_files STATIC EXCLUDE_FROM_ALL file_reads_with_asio.cpp)
target_include_directories(bench_asio_files SYSTEM PUBLIC ${ASIO_INCLUDE_DIR} ${URING_INCLUDE_DIR})
target_link_libraries(bench_asio_files PUBLIC ${URING_LIBRARY})
target_compile_definitions(bench_asio_files PRIVATE
  ASIO_HAS_CO_AWAIT ASIO_HAS_STD_COROUTINE ASIO_HAS_IO_URING ASIO_DISABLE_EPOLL asio=asio_on_a_ring)
target_sources(orrery-bench PRIVATE file_reads.cpp)
target_link_libraries(orrery-bench PRIVATE bench_asio_files)

target_sources(orrery-bench PRIVATE save_to_replay.cpp)
if(ORRERY_COMMAND AND ORRERY_VISUALIZER)
  add_dependencies(orrery-bench orrery-command orrery-visualizer)
endif()

find_package(nlohmann_json REQUIRED)
add_executable(bench_explored EXCLUDE_FROM_ALL explored_main.cpp)
target_link_libraries(bench_explored PRIVATE orrery)
target_sources(orrery-bench PRIVATE exploring.cpp)
target_link_libraries(orrery-bench PRIVATE orrery_explore nlohmann_json::nlohmann_json)
target_compile_definitions(orrery-bench PRIVATE
  ORRERY_COMMAND="${PROJECT_BINARY_DIR}/bin/orrery" ORRERY_EXPLORED="$<TARGET_FILE:bench_explored>")
add_dependencies(orrery-bench bench_explored)
if(ORRERY_COMMAND)
  add_dependencies(orrery-bench orrery-command)
endif()

# Beside the programs that it times, which it finds as they find each other.
set_target_properties(orrery-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
