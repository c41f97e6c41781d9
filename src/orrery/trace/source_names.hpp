// Turns what the compiler says about a place in the source into what a person would say.
#pragma once

#include <source_location>
#include <string>
#include <string_view>

namespace orrery::trace {

// "brew" from "orrery::task<> cafe::brew(std::string)". Nothing for a lambda, which has no name.
std::string_view short_function_name(std::string_view signature);

// "~/cafe/main.cpp" from a path in anyone's home folder.
std::string without_home_folder(std::string_view path);

// "main.cpp:12"
std::string place_of(std::source_location site);

}  // namespace orrery::trace
