#include "support/programs.hpp"

#include <fstream>

namespace orrery::testing {

std::filesystem::path write_file(const std::filesystem::path& file, std::string_view contents) {
  std::filesystem::create_directories(file.parent_path());
  std::ofstream stream;
  stream.exceptions(std::ios::failbit | std::ios::badbit);
  stream.open(file, std::ios::binary);
  stream << contents;
  stream.close();
  return file;
}

std::filesystem::path write_script(const std::filesystem::path& file, std::string_view body) {
  write_file(file, "#!/bin/sh\n" + std::string(body) + "\n");
  std::filesystem::permissions(file, std::filesystem::perms::owner_all);
  return file;
}

program_result run_program(host::command command) {
  command.capture = true;
  host::process program(command);
  const auto exit = program.wait();
  return {.exit = exit, .output = program.output(), .errors = program.errors()};
}

std::filesystem::path source_folder() {
  return ORRERY_SOURCE_DIR;
}

std::filesystem::path build_folder() {
  return ORRERY_BINARY_DIR;
}

}  // namespace orrery::testing
