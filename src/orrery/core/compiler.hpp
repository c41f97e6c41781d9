// Turns away compilers that would build Orrery's coroutines wrongly.
#pragma once

#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ < 13
#error \
    "Orrery needs clang 19 or GCC 13, or newer. GCC 12 and older miscompile coroutines in silence: \
they destroy temporaries in a co_await twice. On Debian 12: apt install clang-19, and build with clang++-19."
#endif

#if __cplusplus < 202002L
#error "Orrery needs C++20: compile with -std=c++20."
#endif
