// The two ways in which `orrery learn` writes a file. Neither can leave half of one behind.
#pragma once

#include <filesystem>
#include <string_view>

namespace orrery::learn {

void replace_file(const std::filesystem::path& file, std::string_view contents);

// Returns false, and changes nothing, if there is anything of that name. Makes the folders above.
bool add_file(const std::filesystem::path& file, std::string_view contents);

// Throws unless the folder is empty or not there. `remedy` ends the message.
void require_unused(const std::filesystem::path& folder, std::string_view remedy);

}  // namespace orrery::learn
