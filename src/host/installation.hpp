// Where Orrery's own files are.
//
// They are found from the running program, so an installation can be moved. The build tree has the
// same layout.
#pragma once

#include <filesystem>

namespace orrery::host {

// The folder that holds bin/, include/, lib/ and share/.
std::filesystem::path installation_prefix();

std::filesystem::path command_program();     // `orrery`
std::filesystem::path visualizer_program();  // `orrery-visualizer`
std::filesystem::path tutorials_folder();

}  // namespace orrery::host
