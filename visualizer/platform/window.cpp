#include "platform/window.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <memory>
#include <stdexcept>
#include <utility>

#include "platform/renderer.hpp"

namespace orrery::visualizer {
namespace {

std::runtime_error no_window() {
  const char* reason = nullptr;
  glfwGetError(&reason);
  return std::runtime_error(
      fmt::format("can't open a window ({}). With no display, use --png FILE, or `orrery story`.",
                  reason != nullptr ? reason : "no reason given"));
}

struct glfw_library {
  glfw_library() {
    if (glfwInit() == GLFW_FALSE) throw no_window();
  }
  glfw_library(const glfw_library&) = delete;
  glfw_library& operator=(const glfw_library&) = delete;
  ~glfw_library() { glfwTerminate(); }  // destroys the window too
};

window_size most_of_the_screen() {
  window_size screen{1600, 900};
  if (GLFWmonitor* monitor = glfwGetPrimaryMonitor()) {
    glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &screen.width, &screen.height);
  }
  const auto most = [](int whole, int enough) {
    return std::max(whole * 85 / 100, std::min(whole, enough));
  };
  const int height = most(screen.height, 720);
  return {std::min(most(screen.width, 1280), height * 2), height};
}

GLFWwindow* open_window(window_size size) {
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 2);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_AUTO_ICONIFY, GLFW_FALSE);  // a slide stays up while its teacher looks away
  glfwWindowHintString(GLFW_X11_CLASS_NAME, "orrery");
  glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "orrery");
  GLFWwindow* window = glfwCreateWindow(size.width, size.height, "", nullptr, nullptr);
  if (window == nullptr) throw no_window();
  glfwSetWindowSizeLimits(window, 640, 400, GLFW_DONT_CARE, GLFW_DONT_CARE);
  glfwMakeContextCurrent(window);
  glfwSwapInterval(1);
  return window;
}

// Lets the window fill the monitor that it is on, and then puts it back.
class whole_screen {
 public:
  explicit whole_screen(GLFWwindow* window) : window_(window) {}

  void take(bool wanted) {
    if (std::exchange(is_taken_, wanted) == wanted) return;
    if (!wanted)
      return glfwSetWindowMonitor(window_, nullptr, x_, y_, size_.width, size_.height, 0);
    glfwGetWindowPos(window_, &x_, &y_);
    glfwGetWindowSize(window_, &size_.width, &size_.height);
    GLFWmonitor* monitor = present_monitor();
    if (const GLFWvidmode* mode = monitor != nullptr ? glfwGetVideoMode(monitor) : nullptr)
      glfwSetWindowMonitor(window_, monitor, 0, 0, mode->width, mode->height, mode->refreshRate);
  }

 private:
  [[nodiscard]] GLFWmonitor* present_monitor() const {
    int count = 0;
    GLFWmonitor** all = glfwGetMonitors(&count);
    for (int index = 0; index < count; ++index) {
      int left = 0;
      int top = 0;
      window_size area;
      glfwGetMonitorWorkarea(all[index], &left, &top, &area.width, &area.height);
      const int across = x_ + size_.width / 2 - left;
      const int down = y_ + size_.height / 2 - top;
      if (across >= 0 && across < area.width && down >= 0 && down < area.height) return all[index];
    }
    return glfwGetPrimaryMonitor();
  }

  GLFWwindow* window_;
  bool is_taken_ = false;
  int x_ = 0;
  int y_ = 0;
  window_size size_;
};

// Turns GLFW's callbacks into the app's input. Keys go straight to the app. A press and a release
// may both come between two frames, so they queue, and each gets a frame of its own.
class listener {
 public:
  listener(GLFWwindow* window, app& shown) : window_(window), app_(&shown) {
    glfwSetWindowUserPointer(window, this);
    glfwSetKeyCallback(window, [](GLFWwindow* from, int code, int, int action, int modifiers) {
      // What is confirmed by a second press must not be confirmed by a long one.
      const bool is_shortcut =
          (modifiers & GLFW_MOD_CONTROL) != 0 && code >= GLFW_KEY_A && code <= GLFW_KEY_Z;
      if (action == GLFW_REPEAT && (code == GLFW_KEY_ESCAPE || is_shortcut)) return;
      if (action != GLFW_RELEASE) of(from).on_key(code, modifiers);
    });
    glfwSetCharCallback(window, [](GLFWwindow* from, unsigned int character) {
      of(from).app_->press({key::character, character, false, false});
    });
    glfwSetCursorPosCallback(window,
                             [](GLFWwindow* from, double x, double y) { of(from).on_move(x, y); });
    glfwSetCursorEnterCallback(window, [](GLFWwindow* from, int entered) {
      if (entered == GLFW_FALSE && !of(from).pointer_.down) of(from).pointer_.at = {-1, -1};
    });
    glfwSetMouseButtonCallback(window, [](GLFWwindow* from, int button, int action, int) {
      if (button == GLFW_MOUSE_BUTTON_LEFT) of(from).on_button(action == GLFW_PRESS);
    });
    glfwSetScrollCallback(window, [](GLFWwindow* from, double x, double y) {
      of(from).wheel_.x += static_cast<float>(x);
      of(from).wheel_.y += static_cast<float>(y);
    });
    glfwSetDropCallback(window, [](GLFWwindow* from, int count, const char** paths) {
      if (count > 0) of(from).app_->offer(paths[0]);
    });
    glfwSetWindowRefreshCallback(window, [](GLFWwindow* from) { of(from); });
    glfwSetFramebufferSizeCallback(window, [](GLFWwindow* from, int, int) { of(from); });
  }

  [[nodiscard]] bool has_news() const { return heard_ || !clicks_.empty(); }

  pointer_input take_pointer() {
    heard_ = !clicks_.empty();
    pointer_input next = pointer_;
    if (!clicks_.empty()) {
      next = clicks_.front();
      clicks_.pop_front();
    }
    const auto is_down = [&](int code) { return glfwGetKey(window_, code) == GLFW_PRESS; };
    next.shift = is_down(GLFW_KEY_LEFT_SHIFT) || is_down(GLFW_KEY_RIGHT_SHIFT);
    next.control = is_down(GLFW_KEY_LEFT_CONTROL) || is_down(GLFW_KEY_RIGHT_CONTROL);
    next.wheel = std::exchange(wheel_, {});
    if (std::exchange(was_down_, next.down))
      next.moved = {next.at.x - last_.x, next.at.y - last_.y};
    last_ = next.at;
    return next;
  }

 private:
  // Every callback comes through here, and so asks for a frame.
  static listener& of(GLFWwindow* window) {
    listener& self = *static_cast<listener*>(glfwGetWindowUserPointer(window));
    self.heard_ = true;
    return self;
  }

  void on_key(int code, int modifiers) {
    static const std::map<int, key> named{
        {GLFW_KEY_LEFT, key::left},       {GLFW_KEY_RIGHT, key::right},
        {GLFW_KEY_UP, key::up},           {GLFW_KEY_DOWN, key::down},
        {GLFW_KEY_HOME, key::home},       {GLFW_KEY_END, key::end},
        {GLFW_KEY_PAGE_UP, key::page_up}, {GLFW_KEY_PAGE_DOWN, key::page_down},
        {GLFW_KEY_ENTER, key::enter},     {GLFW_KEY_KP_ENTER, key::enter},
        {GLFW_KEY_ESCAPE, key::escape},   {GLFW_KEY_BACKSPACE, key::backspace},
        {GLFW_KEY_TAB, key::tab},         {GLFW_KEY_DELETE, key::erase}};
    const bool control = (modifiers & GLFW_MOD_CONTROL) != 0;
    if (const auto found = named.find(code); found != named.end()) {
      app_->press({found->second, 0, (modifiers & GLFW_MOD_SHIFT) != 0, control});
    } else if (code == GLFW_KEY_F5 && app_->work() != nullptr && !app_->is_editing()) {
      app_->work()->room.presenting = true;  // a clicker's start button
    } else if (control && code != GLFW_KEY_UNKNOWN) {
      // With Ctrl held no character is typed, so ask the layout what is on the key.
      if (const char* name = glfwGetKeyName(code, 0)) {
        // A layout for another script keeps its shortcuts where a Latin one has them.
        const auto letter = static_cast<unsigned char>(name[0]);
        const bool is_foreign = letter >= 0x80 && code >= GLFW_KEY_A && code <= GLFW_KEY_Z;
        const char32_t character =
            is_foreign ? U'a' + static_cast<char32_t>(code - GLFW_KEY_A) : letter;
        character == 'v' ? paste() : app_->press({key::character, character, false, true});
      }
    }
  }

  void paste() {
    if (!app_->is_editing()) return;
    const char* clipboard = glfwGetClipboardString(window_);
    if (clipboard != nullptr) app_->work()->room.paste(clipboard);
  }

  void on_move(double x, double y) {
    int points = 0;
    int pixels = 0;
    glfwGetWindowSize(window_, &points, nullptr);
    glfwGetFramebufferSize(window_, &pixels, nullptr);
    const double density = points > 0 ? static_cast<double>(pixels) / points : 1;
    pointer_.at = {static_cast<float>(x * density), static_cast<float>(y * density)};
  }

  void on_button(bool down) {
    constexpr float longest_click = 5;  // in pixels: any further is a drag
    pointer_.down = down;
    if (down) pointer_.pressed_at = pointer_.at;
    const float travel =
        std::hypot(pointer_.at.x - pointer_.pressed_at.x, pointer_.at.y - pointer_.pressed_at.y);
    // A quick drag is seen at its far end before it lets go.
    if (!down && travel > longest_click) clicks_.emplace_back(pointer_).down = true;
    clicks_.emplace_back(pointer_).clicked = !down && travel <= longest_click;
  }

  GLFWwindow* window_;
  app* app_;
  pointer_input pointer_;
  std::deque<pointer_input> clicks_;
  point wheel_;
  point last_;
  bool was_down_ = false;
  bool heard_ = true;
};

}  // namespace

void run_window(app& shown, std::optional<window_size> size) {
  constexpr double slow_frame = 0.05;  // seconds
  constexpr double fast_frame = 1.0 / 120;
  constexpr double between_looks = 0.025;
  const glfw_library glfw;
  GLFWwindow* window = open_window(size ? *size : most_of_the_screen());
  renderer painter(shown);
  listener input(window, shown);
  std::string title;
  pace next = pace::at_once;
  double last_frame = glfwGetTime();
  whole_screen projector(window);
  while (true) {
    if (glfwWindowShouldClose(window) == GLFW_TRUE || std::exchange(shown.quitting, false)) {
      if (shown.may_leave()) break;
      glfwSetWindowShouldClose(window, GLFW_FALSE);
      next = pace::at_once;
    }
    if (!size) projector.take(shown.is_presenting());
    if (next == pace::idle && !input.has_news() && !shown.has_news()) {
      shown.is_live() ? glfwWaitEventsTimeout(between_looks) : glfwWaitEvents();
      last_frame = glfwGetTime();
      continue;
    }
    const double now = glfwGetTime();
    int width = 0;
    int height = 0;
    float screen_scale = 1;
    glfwGetFramebufferSize(window, &width, &height);
    glfwGetWindowContentScale(window, &screen_scale, nullptr);
    frame_input frame;
    frame.pixels = {static_cast<float>(width), static_cast<float>(height)};
    frame.pointer = input.take_pointer();
    frame.seconds = static_cast<float>(std::min(now - std::exchange(last_frame, now), 0.25));
    next = painter.build(frame, screen_scale);
    renderer::draw();
    glfwSwapBuffers(window);
    if (std::string wanted = shown.title(); wanted != title) {
      title = std::move(wanted);
      glfwSetWindowTitle(window, title.c_str());
    }
    // Not every driver waits for the screen in glfwSwapBuffers.
    const double rest =
        now + (next == pace::now_and_then ? slow_frame : fast_frame) - glfwGetTime();
    rest > 0 && !input.has_news() ? glfwWaitEventsTimeout(rest) : glfwPollEvents();
  }
}

}  // namespace orrery::visualizer
