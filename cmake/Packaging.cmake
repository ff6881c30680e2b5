# `cmake --install`, and `cpack` for a .deb and a .tar.gz.
include(GNUInstallDirs)

set(packaging "${PROJECT_SOURCE_DIR}/packaging")
configure_file("${packaging}/modellint.1.in" modellint.1 @ONLY)

install(TARGETS modellint)
install(FILES "${PROJECT_BINARY_DIR}/modellint.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES "${packaging}/modellint.bash" DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions"
        RENAME modellint)
# Debian's zsh looks in site-functions below /usr/local only.
install(CODE "
  set(folder site-functions)
  if(CMAKE_INSTALL_PREFIX MATCHES \"^/usr/?$\" AND EXISTS /etc/debian_version)
    set(folder vendor-completions)
  endif()
  file(INSTALL \"${packaging}/modellint.zsh\" RENAME _modellint
       DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_DATADIR}/zsh/\${folder}\")")
install(FILES README.md DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}" RENAME copyright)
install(DIRECTORY docs DESTINATION "${CMAKE_INSTALL_DOCDIR}")

include(Notices)

find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
set(CPACK_GENERATOR TGZ)
if(DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_FILE_NAME "modellint-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
string(TOLOWER "${CPACK_PACKAGE_FILE_NAME}" CPACK_PACKAGE_FILE_NAME)
set(CPACK_PACKAGE_CONTACT "The modellint project" CACHE STRING "The Maintainer field of the .deb")
set(CPACK_PACKAGE_DESCRIPTION
    "modellint checks Keras, TensorFlow, TFLite and safetensors models without\ntheir loaders, from a shell, a pre-commit hook or CI.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME "modellint_${PROJECT_VERSION}_${CMAKE_SYSTEM_PROCESSOR}.deb")
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
if(NOT MODELLINT_FULLY_STATIC)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "git, pre-commit")
include(CPack)
