# orrery_gather_programs(FOLDER NAMES_VARIABLE page...)
#
# A `cpp` block of a page that has `int main()` is a program, and the `text` block right after it is
# its output. This writes each output to FOLDER/NAME.txt, and all programs to FOLDER/programs.cpp,
# whose main() runs the one that it is given the name of. They share one file, each in a namespace,
# because the library's headers take far longer to compile than a program does.
function(orrery_gather_programs folder names_variable)
  set(names "")
  set(includes "#include <map>\n#include <string>\n")
  set(programs "")
  set(entries "")
  foreach(page IN LISTS ARGN)
    get_filename_component(topic ${page} NAME_WE)
    string(MAKE_C_IDENTIFIER ${topic} topic)
    file(READ ${page} rest)
    string(REPLACE "\r\n" "\n" rest "${rest}")
    set(count 0)
    while(rest MATCHES "```cpp\n([^`]*)```\n(\n```text\n([^`]*)```)?(.*)")
      set(code "${CMAKE_MATCH_1}")
      set(output "${CMAKE_MATCH_3}")
      set(rest "${CMAKE_MATCH_4}")
      if(NOT code MATCHES "\nint main\\(\\)")
        continue()
      endif()
      math(EXPR count "${count} + 1")
      set(name ${topic}_${count})
      list(APPEND names ${name})
      file(WRITE ${folder}/${name}.txt "${output}")

      string(REGEX MATCHALL "#include [^\n]*\n" own_includes "${code}")
      string(APPEND includes ${own_includes})
      string(REGEX REPLACE "#include [^\n]*\n" "" code "${code}")
      string(REPLACE "\nint main()" "\nvoid main()" code "${code}")
      string(APPEND programs "\nnamespace ${name} {\n${code}}\n")
      string(APPEND entries "      {\"${name}\", ${name}::main},\n")
    endwhile()
  endforeach()

  file(WRITE ${folder}/programs.new "${includes}${programs}
int main(int, char** arguments) {
  const std::map<std::string, void (*)()> programs = {\n${entries}  };
  programs.at(arguments[1])();
}
")
  # An edit to a page's prose compiles nothing.
  file(COPY_FILE ${folder}/programs.new ${folder}/programs.cpp ONLY_IF_DIFFERENT)
  set(${names_variable} ${names} PARENT_SCOPE)
endfunction()
