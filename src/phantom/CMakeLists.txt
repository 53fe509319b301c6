# These run inside the user's processes, perhaps on another system's glibc. So they are plain C, and take none of
# the options that rocroot itself is built with, such as a sanitizer.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "-O2;-Wall;-Wextra;-U_FORTIFY_SOURCE" LINK_OPTIONS LINKER:--no-as-needed
                                    COMPILE_DEFINITIONS _GNU_SOURCE)
include_directories(..)
set(CMAKE_C_STANDARD 11)
set(CMAKE_UNITY_BUILD OFF)
set(CMAKE_SKIP_RPATH ON)

add_library(stand_in_dl SHARED old_glibc.c)
add_library(stand_in_pthread SHARED old_glibc.c)
set_target_properties(stand_in_dl PROPERTIES OUTPUT_NAME dl SOVERSION 2)
set_target_properties(stand_in_pthread PROPERTIES OUTPUT_NAME pthread SOVERSION 0)

add_library(rocroot_phantom MODULE driver.c files.c programs.c queues.c record.c runtime.c)
add_executable(rocroot_first_calls first_calls.c record.c)
target_link_libraries(rocroot_phantom PRIVATE stand_in_dl stand_in_pthread)
target_link_libraries(rocroot_first_calls PRIVATE stand_in_dl stand_in_pthread)
target_link_options(rocroot_first_calls PRIVATE LINKER:--wrap=__libc_start_main)

set(helpers ${PROJECT_BINARY_DIR}/libexec/rocroot)
set_target_properties(rocroot_phantom PROPERTIES OUTPUT_NAME phantom LIBRARY_OUTPUT_DIRECTORY ${helpers} C_VISIBILITY_PRESET hidden)
set_target_properties(rocroot_first_calls PROPERTIES OUTPUT_NAME first-calls RUNTIME_OUTPUT_DIRECTORY ${helpers})
install(TARGETS rocroot_phantom rocroot_first_calls DESTINATION libexec/rocroot)
