# Runs the program NAME of the executable PROGRAMS, and fails unless it prints what NAME.txt holds.

file(READ ${NAME}.txt shown)
execute_process(COMMAND ${PROGRAMS} ${NAME}
                OUTPUT_VARIABLE printed ERROR_VARIABLE printed COMMAND_ERROR_IS_FATAL ANY
                ECHO_OUTPUT_VARIABLE ECHO_ERROR_VARIABLE)
if(NOT printed STREQUAL shown)
  message(FATAL_ERROR "${NAME} printed the above, but its page shows:\n${shown}")
endif()
