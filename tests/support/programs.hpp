// What a test needs to use a program as a person would: a scratch folder, files, and its output.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "host/files.hpp"    // IWYU pragma: export
#include "host/process.hpp"  // IWYU pragma: export

namespace orrery::testing {

using host::read_file;
using host::temporary_folder;

// Makes the folders above the file too. Returns `file`.
std::filesystem::path write_file(const std::filesystem::path& file, std::string_view contents);

// An executable shell script, to stand in for a program.
std::filesystem::path write_script(const std::filesystem::path& file, std::string_view body);

struct program_result {
  host::exit_status exit;
  std::string output;
  std::string errors;
};

// Runs a program to its end, and keeps what it wrote.
program_result run_program(host::command command);

// The top of the checkout, and of the build tree (the programs are in its bin/).
std::filesystem::path source_folder();
std::filesystem::path build_folder();

}  // namespace orrery::testing
