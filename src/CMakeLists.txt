# The folders are layers, lowest first. Each includes only those before it; a test holds them to that.
set(layers base tree fetch archive elf device facts recipe edit normalize steps probe manifest audit diff output
           report pipeline)
set(ROCROOT_LAYERS ${layers} cli PARENT_SCOPE)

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

set(below rocroot_data)
foreach(layer IN LISTS layers)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  add_library(rocroot_${layer} STATIC ${sources})
  target_link_libraries(rocroot_${layer} PUBLIC ${below})
  set(below rocroot_${layer})
endforeach()

target_link_libraries(rocroot_base PRIVATE OpenSSL::Crypto PkgConfig::isal PkgConfig::zstd PkgConfig::yaml
                                           nlohmann_json::nlohmann_json simdjson::simdjson)
target_link_libraries(rocroot_fetch PRIVATE CURL::libcurl)
target_link_libraries(rocroot_archive PRIVATE LibArchive::LibArchive LibLZMA::LibLZMA ZLIB::ZLIB PkgConfig::isal
                                              PkgConfig::zstd)
target_include_directories(rocroot_elf SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(rocroot_elf PRIVATE ${llvm_libraries})
target_link_libraries(rocroot_device PRIVATE ZLIB::ZLIB)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(rocroot ${sources})
target_compile_definitions(rocroot PRIVATE ROCROOT_VERSION="${PROJECT_VERSION}")
target_link_libraries(rocroot PRIVATE rocroot_pipeline CLI11::CLI11)
# Cached results are filed under the build ID.
target_link_options(rocroot PRIVATE LINKER:--build-id=sha1,--as-needed,--gc-sections)
