#include "platform/renderer.hpp"

#include <imgui_impl_opengl3.h>

#include <stdexcept>

namespace orrery::visualizer {

renderer::renderer(app& drawn) : app_(&drawn) {
  if (!ImGui_ImplOpenGL3_Init("#version 150")) {
    throw std::runtime_error("OpenGL could not be loaded. Install libgl1 and libgl1-mesa-dri.");
  }
}

renderer::~renderer() {
  ImGui_ImplOpenGL3_Shutdown();
}

pace renderer::build(const frame_input& frame, float screen_scale) {
  return app_->build_frame(frame, screen_scale, [] {
    ImGui_ImplOpenGL3_DestroyDeviceObjects();
    ImGui_ImplOpenGL3_CreateDeviceObjects();
  });
}

void renderer::draw() {
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

}  // namespace orrery::visualizer
