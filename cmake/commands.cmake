# src/cli/commands/NAME.c defines NAME_command, so a new command is one new file.
file(GLOB command_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/cli/commands/*.c)
list(TRANSFORM command_files REPLACE "^.*/([a-z_]+)\\.c$" "X(\\1_command)")
list(JOIN command_files " " command_list)
file(CONFIGURE OUTPUT generated/command_list.h CONTENT "#define COMMAND_LIST(X) ${command_list}\n")
target_include_directories(sluice PRIVATE ${PROJECT_BINARY_DIR}/generated)
