find_path(UTF8CPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(orrery_replay STATIC ${sources})
target_include_directories(orrery_replay PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
target_include_directories(orrery_replay SYSTEM PUBLIC $<BUILD_INTERFACE:${XXHASH_INCLUDE_DIR}>)
target_link_libraries(orrery_replay PUBLIC fmt::fmt
                      PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_include_directories(orrery_replay SYSTEM PRIVATE ${UTF8CPP_INCLUDE_DIR})
orrery_precompile(orrery_replay)
