// How the command speaks: results go to standard output, and its own remarks to standard error.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

namespace orrery::cli {

inline constexpr int error_status = 2;

// The values are those of the terminal's escape codes.
enum class ink : std::uint8_t { bold = 1, faint = 2, red = 31, green = 32, yellow = 33 };

// Adds colour only if `stream` is a terminal, and the user has not set NO_COLOR.
std::string paint(std::string_view text, ink colour, std::FILE* stream = stdout);

// Writes "orrery: " and the message, with any control characters but its newlines made visible.
void remark(std::string_view message);

// Breaks printable text at its spaces, to fit the terminal, and prints each line after the margin.
void print_wrapped(std::string_view text, std::string_view margin = "");

// Relative, for a path inside the current folder.
std::string shown(const std::filesystem::path& path);

// One word of a command line, for any POSIX shell.
std::string for_the_shell(std::string_view word);

}  // namespace orrery::cli
