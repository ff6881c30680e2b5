# The licences of the code inside the program ask that their notices go with it. NOTICE has those of every build.
set(notices "${CMAKE_INSTALL_DOCDIR}/third-party")
install(FILES NOTICE DESTINATION "${notices}")
if(NOT MODELLINT_LINKED_STATICALLY)
  return()
endif()

set(embedded libcli11-dev nlohmann-json3-dev libflatbuffers-dev libfmt-dev libutfcpp-dev libprotobuf-dev libre2-dev
    libyaml-cpp-dev libsnappy-dev libpugixml-dev libhdf5-dev libaec-dev libminizip-dev zlib1g-dev libarchive-dev
    libstdc++6)
if(MODELLINT_FULLY_STATIC)
  list(APPEND embedded libisal-dev libc6-dev)
endif()
foreach(package IN LISTS embedded)
  install(FILES "${CMAKE_SYSROOT}/usr/share/doc/${package}/copyright" DESTINATION "${notices}" RENAME ${package} OPTIONAL)
endforeach()
# Debian's notices only point to these.
foreach(licence IN ITEMS Apache-2.0 CC0-1.0 GPL-2 GPL-3 LGPL-2.1)
  install(FILES "/usr/share/common-licenses/${licence}" DESTINATION "${notices}/common-licenses" OPTIONAL)
endforeach()
