#include "platform/picture.hpp"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <stb_image_write.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <system_error>
#include <vector>

#include "platform/renderer.hpp"
#include "teach/handout.hpp"

namespace orrery::visualizer {
namespace {

constexpr int channels = 3;

// An OpenGL context that draws into memory.
class offscreen_context {
 public:
  offscreen_context(int width, int height)
      : display_(eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr)) {
    if (!make_current(width, height)) {
      eglTerminate(display_);
      throw std::runtime_error(
          "can't draw a picture: EGL offers no OpenGL. Install libegl-mesa0 and libgl1-mesa-dri.");
    }
  }
  offscreen_context(const offscreen_context&) = delete;
  offscreen_context& operator=(const offscreen_context&) = delete;
  ~offscreen_context() {
    eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglTerminate(display_);
    eglReleaseThread();
  }

 private:
  bool make_current(int width, int height) {
    // clang-format off
    const std::array wanted{EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                            EGL_RED_SIZE, 8, EGL_GREEN_SIZE, 8, EGL_BLUE_SIZE, 8, EGL_ALPHA_SIZE, 8,
                            EGL_NONE};
    // clang-format on
    const std::array size{EGL_WIDTH, width, EGL_HEIGHT, height, EGL_NONE};
    const std::array version{EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 2, EGL_NONE};
    EGLConfig config = nullptr;
    EGLint found = 0;
    if (eglInitialize(display_, nullptr, nullptr) == EGL_FALSE ||
        eglBindAPI(EGL_OPENGL_API) == EGL_FALSE ||
        eglChooseConfig(display_, wanted.data(), &config, 1, &found) == EGL_FALSE || found == 0) {
      return false;
    }
    EGLSurface surface = eglCreatePbufferSurface(display_, config, size.data());
    EGLContext context = eglCreateContext(display_, config, EGL_NO_CONTEXT, version.data());
    return surface != EGL_NO_SURFACE && context != EGL_NO_CONTEXT &&
           eglMakeCurrent(display_, surface, surface, context) == EGL_TRUE;
  }

  EGLDisplay display_;
};

std::vector<unsigned char> draw_pixels(renderer& painter, int width, int height) {
  frame_input frame;
  frame.pixels = {static_cast<float>(width), static_cast<float>(height)};
  frame.still = true;
  // A panel may learn its own height only by being drawn.
  if (painter.build(frame, 1) != pace::idle) painter.build(frame, 1);
  renderer::draw();
  std::vector<unsigned char> pixels(static_cast<std::size_t>(width) *
                                    static_cast<std::size_t>(height) * channels);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glReadPixels(0, 0, width, height, GL_RGB, GL_UNSIGNED_BYTE, pixels.data());
  return pixels;
}

void write_picture(renderer& painter, int width, int height, const std::string& path) {
  std::error_code absent;
  if (std::filesystem::is_regular_file(path, absent)) {
    std::string magic = "\x89PNG";
    std::ifstream(path, std::ios::binary).read(magic.data(), 4);
    if (magic != "\x89PNG")
      throw std::runtime_error(path + " is not a PNG, and would be lost. Name another file.");
  }
  const std::vector<unsigned char> pixels = draw_pixels(painter, width, height);
  // stb's own file writing doesn't notice a full disk.
  std::ofstream file(path, std::ios::binary);
  const auto write = [](void* into, void* bytes, int size) {
    static_cast<std::ofstream*>(into)->write(static_cast<const char*>(bytes), size);
  };
  stbi_flip_vertically_on_write(1);
  const bool encoded =
      file && stbi_write_png_to_func(write, &file, width, height, channels, pixels.data(), 0) != 0;
  if (!encoded || !file.flush()) {
    throw std::system_error(errno, std::generic_category(), "can't write " + path);
  }
}

}  // namespace

void save_picture(app& drawn, int width, int height, const std::string& path) {
  const offscreen_context context(width, height);
  renderer painter(drawn);
  write_picture(painter, width, height, path);
}

void save_handout(app& drawn, int width, int height, const std::filesystem::path& folder,
                  bool with_answers) {
  workspace& work = *drawn.work();
  const replay::recording& run = work.shown.run();
  const replay::lecture notes = with_answers ? run.lecture() : for_students(run.lecture());
  if (notes.notes.empty())
    throw std::runtime_error(work.shown.name() + " has no notes to hand out. " + notes.trouble);
  if (std::filesystem::exists(folder) &&
      !(std::filesystem::is_directory(folder) && std::filesystem::is_empty(folder))) {
    throw std::runtime_error(folder.string() + " is in use. Name a new or an empty folder.");
  }
  const offscreen_context context(width, height);
  renderer painter(drawn);
  std::filesystem::create_directories(folder);
  work.room.presenting = true;
  for (const auto& [step, noted] : notes.notes) {
    work.shown.go_to(step);
    work.shown.settle(0);
    work.room.only_panel = work.room.slide_panel();
    write_picture(painter, width, height, folder / teach::picture_name(step));
  }
  const std::filesystem::path page = folder / "handout.md";
  if (!(std::ofstream(page) << teach::handout_of(run, notes)).flush())
    throw std::system_error(errno, std::generic_category(), "can't write " + page.string());
}

}  // namespace orrery::visualizer
