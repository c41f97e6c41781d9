// Mesa's drivers keep a few blocks when they are unloaded. LeakSanitizer is told to pass over
// those, and only those. Without it, nothing calls these functions.

// NOLINTBEGIN(readability-identifier-naming): the names are LeakSanitizer's
extern "C" const char* __lsan_default_suppressions() {
  return "leak:<unknown module>";
}

extern "C" const char* __lsan_default_options() {
  return "print_suppressions=0";
}
// NOLINTEND(readability-identifier-naming)
