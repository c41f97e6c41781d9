#include "learn/exercise.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "cli/terminal.hpp"
#include "cli/text.hpp"
#include "host/files.hpp"

namespace orrery::learn {
namespace {

namespace fs = std::filesystem;
using document = nlohmann::ordered_json;

constexpr int checks_format = 1;

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw std::invalid_argument(fmt::format(format, std::forward<Args>(args)...));
}

// A misspelt key would otherwise be a check that nobody makes.
void allow_keys(const document& object, const std::vector<std::string_view>& known) {
  for (const auto& entry : object.items()) {
    if (std::ranges::find(known, entry.key()) == known.end())
      refuse("\"{}\" means nothing here. The keys are: {}", entry.key(), fmt::join(known, ", "));
  }
}

std::string text_at(const document& object, const char* key) {
  if (!object.contains(key) || !object[key].is_string()) refuse("\"{}\" must be a text", key);
  return object[key];
}

std::vector<std::string> texts_at(const document& object, const char* key) {
  const document list = object.value(key, document::array());
  if (!list.is_array() || !std::ranges::all_of(list, &document::is_string))
    refuse("\"{}\" must be a list of texts", key);
  return list;
}

bool flag_at(const document& object, const char* key) {
  if (object.contains(key) && !object[key].is_boolean())
    refuse("\"{}\" must be true or false", key);
  return object.value(key, false);
}

double number_at(const document& object, const char* key, double otherwise, double least = 0) {
  constexpr double most = 1e9;
  if (!object.contains(key)) return otherwise;
  const document& number = object[key];
  if (!number.is_number() || number < least || number > most)
    refuse("\"{}\" must be a number from {} to {}", key, least, most);
  return number;
}

bounds bounds_at(const document& object) {
  const bool is_exact = object.contains("exactly");
  if (is_exact == (object.contains("at_least") || object.contains("at_most")))
    refuse(R"(give either "exactly", or one or both of "at_least" and "at_most")");
  const bounds allowed{number_at(object, is_exact ? "exactly" : "at_least", 0),
                       number_at(object, is_exact ? "exactly" : "at_most", bounds{}.most)};
  if (allowed.least > allowed.most) refuse(R"("at_least" is more than "at_most")");
  return allowed;
}

step_pattern pattern_at(const document& object, const char* key, const char* only_event = nullptr) {
  if (!object.contains(key) || !object[key].is_object())
    refuse(R"("{}" must describe a step, as {{"event": "task_started"}} does)", key);
  std::map<std::string, std::string> wanted;
  for (const auto& entry : object[key].items()) {
    const document& value = entry.value();
    if (value.is_structured()) refuse("\"{}\" must be a text or a number", entry.key());
    wanted[entry.key()] = value.is_string()   ? value.get<std::string>()
                          : value.is_number() ? fmt::to_string(value.get<double>())
                                              : value.dump();
  }
  if (only_event != nullptr && wanted.try_emplace("event", only_event).first->second != only_event)
    refuse("the event of \"{}\" is always {}", key, only_event);
  return step_pattern(std::move(wanted));
}

rule rule_of(const document& entry) {
  const auto is_kind = [&entry](std::vector<std::string_view> keys) {
    if (!entry.contains(keys.front())) return false;
    keys.insert(keys.end(), {"claim", "look_at", "secret"});
    allow_keys(entry, keys);
    return true;
  };
  if (is_kind({"output", "any_order"}))
    return output_rule{texts_at(entry, "output"), flag_at(entry, "any_order")};
  if (is_kind({"seconds"})) {
    const document& seconds = entry["seconds"];
    if (!seconds.is_object()) {
      const double exactly = number_at(entry, "seconds", 0);
      return seconds_rule{{exactly, exactly}};
    }
    allow_keys(seconds, {"exactly", "at_least", "at_most"});
    return seconds_rule{bounds_at(seconds)};
  }
  if (is_kind({"count", "exactly", "at_least", "at_most"}))
    return count_rule{pattern_at(entry, "count"), bounds_at(entry)};
  if (is_kind({"at_once", "exactly", "at_least", "at_most"}))
    return at_once_rule{pattern_at(entry, "at_once", "operation_started"), bounds_at(entry)};
  if (is_kind({"first", "then"}))
    return order_rule{pattern_at(entry, "first"), pattern_at(entry, "then")};
  refuse(R"(it needs one of "output", "seconds", "count", "at_once" and "first")");
}

check check_of(const document& entry, std::size_t number) {
  try {
    check read{text_at(entry, "claim"), rule_of(entry), {}};
    if (entry.contains("look_at")) read.look_at = pattern_at(entry, "look_at");
    flag_at(entry, "secret");
    return read;
  } catch (const std::invalid_argument& wrong) {
    refuse("check {}: {}", number, wrong.what());
  }
}

replay::finding_kind finding_called(const std::string& name) {
  std::vector<std::string_view> names;
  for (std::size_t index = 0; index < replay::finding_kinds; ++index) {
    const auto kind = static_cast<replay::finding_kind>(index);
    if (names.emplace_back(advice_for(kind).kind) == name) return kind;
  }
  refuse("\"{}\" is not a finding. They are: {}", name, fmt::join(names, ", "));
}

void check_listed_file(const fs::path& folder, const fs::path& name) {
  if (name.has_parent_path() || !fs::is_regular_file(folder / name))
    refuse("\"files\" lists {}, which is not a file directly in this folder", name.string());
  for (const char* own : {starter_file, solution_file, checks_file, hints_file, readme_file}) {
    if (name == own) refuse("\"files\" is for other files than {}", own);
  }
}

exercise exercise_of(const fs::path& folder, const document& all) {
  if (!all.contains("format")) refuse("it must be an object with \"format\": {}", checks_format);
  if (all["format"] != checks_format) {
    refuse("its format is {}, and this version of Orrery reads {}", all["format"].dump(),
           checks_format);
  }
  allow_keys(all, {"format", "title", "checks", "allow_findings", "files", "schedules",
                   "limit_seconds", "limit_megabytes"});
  exercise read;
  read.folder = folder;
  read.title = text_at(all, "title");
  const auto count_at = [&all](const char* key, std::size_t otherwise, double least) {
    return static_cast<std::size_t>(number_at(all, key, static_cast<double>(otherwise), least));
  };
  read.schedules = count_at("schedules", read.schedules, 1);
  read.megabytes = count_at("limit_megabytes", read.megabytes, 128);
  if (all.contains("limit_seconds"))
    read.time_limit = cli::from_seconds(number_at(all, "limit_seconds", 0, 0.1));
  for (const auto& name : texts_at(all, "allow_findings"))
    read.allowed_findings.push_back(finding_called(name));
  read.files = texts_at(all, "files");
  for (const auto& name : read.files) check_listed_file(folder, name);

  if (!all.contains("checks") || !all["checks"].is_array()) refuse("\"checks\" must be a list");
  for (const document& entry : all["checks"])
    read.checks.push_back(check_of(entry, read.checks.size() + 1));
  return read;
}

document parse_checks(const fs::path& folder) {
  try {
    return document::parse(host::read_file(folder / checks_file));
  } catch (const document::exception& wrong) {
    const std::string_view what = wrong.what();  // "[json.exception.parse_error.101] parse..."
    refuse("{}", what.substr(what.find(' ') + 1));
  }
}

}  // namespace

bool is_exercise(const fs::path& folder) {
  std::error_code unreadable;
  return fs::is_regular_file(folder / checks_file, unreadable) &&
         (fs::exists(folder / starter_file, unreadable) ||
          fs::exists(folder / hints_file, unreadable));
}

exercise load_exercise(const fs::path& folder) {
  if (!is_exercise(folder)) {
    throw std::runtime_error(fmt::format("{} is not an exercise, which is a folder with {} and {}",
                                         folder.string(), starter_file, checks_file));
  }
  try {
    return exercise_of(fs::canonical(folder), parse_checks(folder));
  } catch (const std::invalid_argument& wrong) {
    throw std::runtime_error(fmt::format("{}: {}", cli::shown(folder / checks_file), wrong.what()));
  }
}

std::string public_checks(const exercise& packed) {
  document all = parse_checks(packed.folder);
  auto& checks = all["checks"].get_ref<document::array_t&>();
  std::erase_if(checks, [](const document& entry) { return flag_at(entry, "secret"); });
  return all.dump(2) + '\n';
}

std::vector<std::string> hints_of(const fs::path& folder) {
  if (!fs::exists(folder / hints_file)) return {};
  const std::string text = host::read_file(folder / hints_file);
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::vector<std::string> hints;
  std::size_t indent = 0;
  for (std::string_view line : cli::lines_of(text)) {
    if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
    if (line.ends_with('\r')) line.remove_suffix(1);
    const std::size_t digits = std::min(line.find_first_not_of("0123456789"), line.size());
    if (digits > 0 && line.substr(digits).starts_with(". ")) {
      indent = digits + 2;
      hints.emplace_back(line.substr(indent));
    } else if (!hints.empty()) {
      line.remove_prefix(std::min({line.find_first_not_of(' '), indent, line.size()}));
      hints.back().append("\n").append(line);
    }
  }
  for (std::string& hint : hints) hint.erase(hint.find_last_not_of('\n') + 1);
  return hints;
}

}  // namespace orrery::learn
