function(modellint_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow $<$<BOOL:${MODELLINT_WERROR}>:-Werror>)
  # When it optimises, GCC suspects every std::optional that is compared.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
endfunction()

# Parsing the libraries' headers takes longer than compiling most sources, so the layers share them precompiled.
function(modellint_precompile_headers target)
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/precompiled.cc" CONTENT "")
  add_library(${target} STATIC "${PROJECT_BINARY_DIR}/generated/precompiled.cc")
  target_link_libraries(${target} PRIVATE modellint_base modellint_proto)
  target_precompile_headers(${target} PRIVATE "${PROJECT_SOURCE_DIR}/cmake/precompiled.h")
  # ccache can reuse Clang's precompiled header only without the time in it.
  target_compile_options(${target} PRIVATE "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endfunction()

# For code that runs once, not for each node or tensor: it builds sooner, and a short run maps fewer pages. GCC then needs
# a precompiled header of its own.
function(modellint_optimise_for_size)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU OR NOT CMAKE_BUILD_TYPE STREQUAL Release)
    return()
  endif()
  modellint_precompile_headers(modellint_precompiled_small)
  target_compile_options(modellint_precompiled_small PRIVATE -Os)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE -Os)
    set_target_properties(${target} PROPERTIES PRECOMPILE_HEADERS_REUSE_FROM modellint_precompiled_small)
  endforeach()
endfunction()

# The sources of each folder are compiled as one. Without precompiled headers, as for clang-tidy, only far larger
# batches are quick enough.
function(modellint_group_sources target)
  if(CMAKE_DISABLE_PRECOMPILE_HEADERS)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${MODELLINT_UNITY} UNITY_BUILD_BATCH_SIZE 32)
  else()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${MODELLINT_UNITY} UNITY_BUILD_MODE GROUP)
    foreach(source IN LISTS ARGN)
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(RELATIVE_PATH folder BASE_DIRECTORY "${PROJECT_SOURCE_DIR}")
      string(MAKE_C_IDENTIFIER "${folder}" folder)
      set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${folder})
    endforeach()
  endif()
endfunction()

# Makes the library modellint_NAME of the folder NAME. It can include only its own headers and those of the layers that
# it is ABOVE, because each layer's include directory holds nothing but a link to its folder.
# Each extra.cmake in the folder or below it adds generated sources and per-file flags.
function(modellint_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "ABOVE;LINKS")
  set(folder "${PROJECT_SOURCE_DIR}/${name}")
  set(include_root "${PROJECT_BINARY_DIR}/include/${name}")
  file(MAKE_DIRECTORY "${include_root}")
  file(CREATE_LINK "${folder}" "${include_root}/${name}" SYMBOLIC)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.cc")
  list(REMOVE_ITEM sources "${folder}/main.cc")
  list(TRANSFORM layer_ABOVE PREPEND modellint_)
  add_library(modellint_${name} STATIC ${sources})
  target_include_directories(modellint_${name} PUBLIC "${include_root}")
  target_link_libraries(modellint_${name} PUBLIC ${layer_ABOVE} ${layer_LINKS})
  modellint_group_sources(modellint_${name} ${sources})
  if(layer_ABOVE)
    target_precompile_headers(modellint_${name} REUSE_FROM modellint_precompiled)
  endif()
  modellint_warnings(modellint_${name})
  file(GLOB_RECURSE extras CONFIGURE_DEPENDS "${folder}/extra.cmake")
  foreach(extra IN LISTS extras)
    include("${extra}")
  endforeach()
endfunction()
