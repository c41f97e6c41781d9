// Makes the tables at the end of docs/trace-format.md from the table of events.
//
//   docs_format_tables check PAGE     fails if the page has other tables
//   docs_format_tables rewrite PAGE   puts them into the page
#include <fmt/format.h>
#include <fmt/os.h>

#include <cstddef>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>

#include "host/files.hpp"
#include "orrery/trace/events.hpp"

namespace {

namespace trace = orrery::trace;

constexpr std::string_view marker = "<!-- The rest of this page is generated. -->\n";

class tables {
 public:
  template <class Event>
  void add() {
    std::string fields;
    Event event;
    each_field(event, [&]<class Field>(trace::text name, trace::text type, Field& /*value*/) {
      fields += fmt::format("{}`{}`: {}", fields.empty() ? "" : ", ", name, type);
      if constexpr (requires { trace::words<Field>::all; }) enumerations_[type] = values<Field>();
    });
    events_ += fmt::format("| {} | `{}` | {} | {} | {} |\n", Event::event_code, Event::event_name,
                           Event::is_step ? "step" : "note", Event::event_summary, fields);
  }

  [[nodiscard]] std::string markdown() const {
    std::string text =
        "\n## Events\n\n| code | event | kind | meaning | fields, in order |\n"
        "|---|---|---|---|---|\n";
    text += events_ + "\n## Enumerations\n\n| type | values |\n|---|---|\n";
    for (const auto& [type, words] : enumerations_)
      text += fmt::format("| {} | {} |\n", type, words);
    return text;
  }

 private:
  template <class Enum>
  static std::string values() {
    std::string text;
    std::size_t position = 0;
    for (const std::string_view word : trace::words<Enum>::all)
      text += fmt::format("{}{} `{}`", text.empty() ? "" : ", ", position++, word);
    return text;
  }

  std::string events_;
  std::map<std::string_view, std::string> enumerations_;
};

std::string with_fresh_tables(const std::string& page) {
  const std::size_t at = page.find(marker);
  if (at == std::string::npos) throw std::runtime_error(fmt::format("the page lacks {}", marker));
  tables fresh;
#define ORRERY_ADD_ROW(code, title, summary, fields) fresh.add<trace::title>();
#define ORRERY_SKIP_FIELD(type, field)
  ORRERY_EVENTS(ORRERY_ADD_ROW, ORRERY_ADD_ROW, ORRERY_SKIP_FIELD)
  return page.substr(0, at + marker.size()) + fresh.markdown();
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) throw std::invalid_argument("usage: docs_format_tables check|rewrite PAGE");
  const char* const path = arguments[2];
  const std::string page = orrery::host::read_file(path);
  const std::string wanted = with_fresh_tables(page);
  if (page == wanted) return 0;
  if (std::string_view(arguments[1]) == "rewrite") {
    fmt::output_file(path).print("{}", wanted);
    return 0;
  }
  fmt::print(stderr, "{} is out of date. Run: cmake --build build --target rewrite-trace-format\n",
             path);
  return 1;
}
