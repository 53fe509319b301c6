include(GNUInstallDirs)

# The man page and the completion scripts come from the same table as the parser.
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_command(
  OUTPUT ${generated}/rocroot.1 ${generated}/rocroot ${generated}/rocroot.fish
  COMMAND rocroot manual > ${generated}/rocroot.1
  COMMAND rocroot completion bash > ${generated}/rocroot
  COMMAND rocroot completion fish > ${generated}/rocroot.fish
  DEPENDS rocroot)
add_custom_target(rocroot_manual ALL DEPENDS ${generated}/rocroot.1)

install(TARGETS rocroot)
install(FILES ${generated}/rocroot.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/rocroot DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${generated}/rocroot.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
install(DIRECTORY recipes DESTINATION ${CMAKE_INSTALL_DATADIR}/rocroot)
install(DIRECTORY manifests/ DESTINATION ${CMAKE_INSTALL_DATADIR}/rocroot/schemas FILES_MATCHING PATTERN *.schema.json)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The rocroot maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# libclang and the system's headers are needed only to compare the headers of two releases, and libLLVM only
# to decode GPU code.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, libclang1-19, libllvm22, libclang-common-19-dev, libc6-dev, g++")
include(CPack)
