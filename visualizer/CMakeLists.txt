find_package(PkgConfig REQUIRED)
pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)
find_path(IMGUI_BACKENDS_DIR imgui_impl_opengl3.h
  HINTS ${imgui_INCLUDE_DIRS} PATH_SUFFIXES backends REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Fontconfig REQUIRED)
find_package(glfw3 3.3 REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)

# All that needs no window, no OpenGL and no operating system.
file(GLOB panel_sources CONFIGURE_DEPENDS ui/*.cpp panels/*.cpp teaching/*.cpp)
add_library(orrery_panels STATIC ${panel_sources} actions.cpp app.cpp session.cpp workspace.cpp)
target_include_directories(orrery_panels PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(orrery_panels SYSTEM PRIVATE ${UTF8CPP_INCLUDE_DIR})
target_link_libraries(orrery_panels PUBLIC orrery_replay PkgConfig::imgui PkgConfig::stb)

file(GLOB platform_sources CONFIGURE_DEPENDS platform/*.cpp)
add_library(orrery_desktop STATIC ${platform_sources})
target_include_directories(orrery_desktop SYSTEM PRIVATE ${IMGUI_BACKENDS_DIR})
target_link_libraries(orrery_desktop PUBLIC orrery_panels orrery_teach orrery_attach
  PRIVATE glfw Fontconfig::Fontconfig OpenGL::OpenGL OpenGL::EGL ${CMAKE_DL_LIBS})

add_executable(orrery-visualizer main.cpp driver_leaks.cpp)
target_link_libraries(orrery-visualizer PRIVATE orrery_desktop CLI11::CLI11)
orrery_precompile(orrery_panels)
