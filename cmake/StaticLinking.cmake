# Loading shared libraries takes longer than checking a small model, so this swaps them for archives. It does so for
# all of them or none, because one shared C++ library brings the shared C++ runtime back. Debian 12 has them all.
# With an archive of ISA-L too, the program needs no shared library at all.

if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()
# Later releases of protobuf and RE2 need dozens of Abseil archives.
if(NOT Protobuf_VERSION VERSION_LESS 3.22 OR RE2_LIBRARIES MATCHES absl OR NOT fmt_VERSION MATCHES "^9\\.")
  return()
endif()

# Only the archive beside a shared library is sure to fit the headers.
get_filename_component(library_folder "${Protobuf_LIBRARY_RELEASE}" DIRECTORY)
foreach(name IN ITEMS protobuf re2 yaml-cpp snappy pugixml hdf5_serial sz aec minizip z archive)
  if(NOT EXISTS "${library_folder}/lib${name}.a")
    return()
  endif()
endforeach()

set(protobuf_library "${library_folder}/libprotobuf.a" Threads::Threads)
set(re2_library "${library_folder}/libre2.a" Threads::Threads)
set(yaml_library "${library_folder}/libyaml-cpp.a")
set(snappy_library "${library_folder}/libsnappy.a")
set(pugixml_library "${library_folder}/libpugixml.a")
# Shared, HDF5 and libarchive bring dozens of libraries for what is never called, such as curl.
set(hdf5_library "${library_folder}/libhdf5_serial.a" "${library_folder}/libsz.a" "${library_folder}/libaec.a"
                 "${library_folder}/libz.a" Threads::Threads ${CMAKE_DL_LIBS})
set(minizip_library "${library_folder}/libminizip.a" "${library_folder}/libz.a")
set(archive_library "${library_folder}/libarchive.a")

add_library(static_fmt STATIC "${CMAKE_CURRENT_LIST_DIR}/static_fmt.cc")
set(fmt_library static_fmt)

# At a fixed address, a start has no pointers to relocate.
add_link_options(-static-libstdc++ -static-libgcc -no-pie -Wl,--gc-sections)
set(MODELLINT_LINKED_STATICALLY ON)

# scripts/build-isal makes it. As a glob, it is noticed also if it comes after the build was set up.
file(GLOB isal_archive CONFIGURE_DEPENDS "${PROJECT_BINARY_DIR}/isal/libisal.a")
if(isal_archive)
  set(isal_library "${isal_archive}")
  # Only HDF5's plugins call dlopen, which would load the machine's C library beside this one. They are turned off.
  modellint_dependency(static_runtime -static -Wl,-z,noexecstack -Wl,--wrap=dlopen,--defsym=__wrap_dlopen=abort)
  set(MODELLINT_FULLY_STATIC ON)
endif()

# lazy_descriptors.cc says what this is for.
if(MODELLINT_FULLY_STATIC AND Protobuf_VERSION MATCHES "^3\\.21\\.")
  set(REGISTER_SCHEMA _ZN6google8protobuf8internal20AddDescriptorsRunnerC1EPKNS1_15DescriptorTableE)
  set(ASSIGN_FILE _ZN6google8protobuf8internal17AssignDescriptorsEPKNS1_15DescriptorTableEb)
  set(ASSIGN_TYPE _ZN6google8protobuf8internal17AssignDescriptorsEPFPKNS1_15DescriptorTableEvEPSt9once_flagRKNS0_8MetadataE)
  add_library(lazy_descriptors OBJECT "${CMAKE_CURRENT_LIST_DIR}/lazy_descriptors.cc")
  target_link_libraries(deps::static_runtime INTERFACE $<TARGET_OBJECTS:lazy_descriptors>)
  foreach(function IN ITEMS REGISTER_SCHEMA ASSIGN_FILE ASSIGN_TYPE)
    target_compile_definitions(lazy_descriptors PRIVATE ${function}="${${function}}")
    target_link_libraries(deps::static_runtime INTERFACE -Wl,--wrap=${${function}})
  endforeach()
  add_dependencies(deps::static_runtime lazy_descriptors)
endif()
