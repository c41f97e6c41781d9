orrery_test(runtime_network
  SOURCES socket_test.cpp stream_test.cpp connection_test.cpp tls_test.cpp resolve_test.cpp
          storm_test.cpp network_story_test.cpp
  LIBRARIES orrery orrery_replay OpenSSL::SSL ${CMAKE_DL_LIBS})
orrery_precompile(runtime_network_test <support/runtime.hpp>)

find_path(ASIO_INCLUDE_DIR asio.hpp REQUIRED)
orrery_test(runtime_asio SOURCES asio_test.cpp LIBRARIES orrery orrery_replay)
target_include_directories(runtime_asio_test SYSTEM PRIVATE ${ASIO_INCLUDE_DIR})

if(ORRERY_EXAMPLES)
  orrery_test(network_peers SOURCES peers_test.cpp LIBRARIES orrery
              DEPENDS example_echo_server example_chat_server example_https_server example_https_get)
endif()
