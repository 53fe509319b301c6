# Each folder is a library. It may include the folders that it uses, and those that they use in turn.
# A test holds the folders to this table.
set(folders base model formats source analysis transform probe run publish report commands cli)
set(base_uses data)
set(model_uses base)
set(formats_uses model)
set(source_uses formats)
set(analysis_uses model)
set(transform_uses formats analysis)
set(probe_uses formats)
set(run_uses model)
set(publish_uses formats)
set(report_uses model)
set(commands_uses source transform probe run publish)
set(cli_uses commands report)

file(GLOB_RECURSE data_files CONFIGURE_DEPENDS data/*)
add_custom_command(
  OUTPUT embedded.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/data -DOUTPUT=embedded.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  DEPENDS ${data_files} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  VERBATIM)
add_library(rocroot_data STATIC embedded.cpp)
set_target_properties(rocroot_data PROPERTIES UNITY_BUILD OFF)
target_include_directories(rocroot_data PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(rocroot_data PUBLIC fmt::fmt Threads::Threads)

set(declared_uses "")
foreach(folder IN LISTS folders)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/cli/main.cpp$")
  add_library(rocroot_${folder} STATIC ${sources})
  foreach(used IN LISTS ${folder}_uses)
    target_link_libraries(rocroot_${folder} PUBLIC rocroot_${used})
    string(APPEND declared_uses " ${folder}:${used}")
  endforeach()
endforeach()
set(ROCROOT_FOLDER_USES "${declared_uses}" PARENT_SCOPE)

target_link_libraries(rocroot_base PRIVATE CURL::libcurl OpenSSL::Crypto PkgConfig::isal PkgConfig::zstd PkgConfig::yaml
                                           nlohmann_json::nlohmann_json simdjson::simdjson LLVMDemangle)
target_include_directories(rocroot_base SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(rocroot_formats PRIVATE LibArchive::LibArchive LibLZMA::LibLZMA ZLIB::ZLIB PkgConfig::deflate PkgConfig::isal
                                              PkgConfig::zstd ${llvm_libraries})
target_include_directories(rocroot_formats SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS} ${MSGPACK_INCLUDE_DIR})
target_link_libraries(rocroot_source PRIVATE CURL::libcurl PkgConfig::isal PkgConfig::zstd ZLIB::ZLIB)
target_link_libraries(rocroot_cli PRIVATE CLI11::CLI11)
target_compile_definitions(rocroot_cli PRIVATE ROCROOT_VERSION="${PROJECT_VERSION}")
include(formats/headers/libclang.cmake)

add_executable(rocroot cli/main.cpp)
target_link_libraries(rocroot PRIVATE rocroot_cli)
add_subdirectory(phantom)
add_dependencies(rocroot rocroot_phantom rocroot_first_calls)
# Cached results are filed under the build ID.
target_link_options(rocroot PRIVATE LINKER:--build-id=sha1,--as-needed,--gc-sections)
