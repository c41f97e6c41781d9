#include "host/installation.hpp"

namespace orrery::host {
namespace {

std::filesystem::path programs_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

}  // namespace

std::filesystem::path installation_prefix() {
  return programs_folder().parent_path();
}

std::filesystem::path command_program() {
  return programs_folder() / "orrery";
}

std::filesystem::path visualizer_program() {
  return programs_folder() / "orrery-visualizer";
}

std::filesystem::path tutorials_folder() {
  return installation_prefix() / "share/orrery/tutorials";
}

}  // namespace orrery::host
