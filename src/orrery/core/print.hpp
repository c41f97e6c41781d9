// Telling the trace: print, watch and mark.
#pragma once

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <concepts>
#include <source_location>
#include <string>
#include <string_view>
#include <type_traits>

#include "orrery/trace/recorder.hpp"

namespace orrery {
namespace detail {

// A default argument can't follow a parameter pack, so the format string carries the line.
template <class... Args>
struct located_format {
  template <std::size_t Size>
  consteval located_format(const char (&literal)[Size],
                           std::source_location where = std::source_location::current())
      : format(literal), site(where) {}

  fmt::format_string<Args...> format;
  std::source_location site;
};

void print_line(std::string line, std::source_location site);
void record_watch(std::string_view name, std::string_view value, std::source_location site);

}  // namespace detail

// Formats one line as fmt::format does, and writes it to standard output and into the trace.
template <class... Args>
void print(detail::located_format<std::type_identity_t<Args>...> format, Args&&... args) {
  detail::print_line(fmt::format(format.format, std::forward<Args>(args)...), format.site);
}

// A string that is made at run time is printed as it is: braces in it mean nothing.
template <class Text>
  requires(std::convertible_to<const Text&, std::string_view> && !std::is_array_v<Text>)
void print(const Text& line, std::source_location site = std::source_location::current()) {
  detail::print_line(std::string(std::string_view(line)), site);
}

// Shows a value in the inspector, from this step on. Does nothing while there is no trace.
template <class T>
void watch(std::string_view name, const T& value,
           std::source_location site = std::source_location::current()) {
  if (trace::is_on()) detail::record_watch(name, fmt::to_string(value), site);
}

// Puts a note on the timeline.
void mark(std::string_view note, std::source_location site = std::source_location::current());

}  // namespace orrery
