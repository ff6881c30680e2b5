file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/*.cc")
set(include_root "${PROJECT_BINARY_DIR}/include/tests")
file(MAKE_DIRECTORY "${include_root}")
file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${include_root}/tests" SYMBOLIC)

add_executable(modellint_tests ${sources})
add_dependencies(modellint_tests modellint)
target_include_directories(modellint_tests PRIVATE "${include_root}")
target_link_libraries(modellint_tests PRIVATE modellint_cli GTest::gtest ${FLATBUFFERS_LIBRARY})
modellint_group_sources(modellint_tests ${sources})
modellint_warnings(modellint_tests)
# The tests' time goes into the program that they run, so optimising them would only slow the build.
target_compile_options(modellint_tests PRIVATE -O0)
set_source_files_properties(support/paths.cc PROPERTIES COMPILE_DEFINITIONS
  "MODELLINT_SOURCE_FOLDER=\"${PROJECT_SOURCE_DIR}\";MODELLINT_PROGRAM_FOLDER=\"$<TARGET_FILE_DIR:modellint>\"")

# Parts, so that `ctest -j` can run them side by side.
set(parts 4)
foreach(part RANGE 1 ${parts})
  math(EXPR index "${part} - 1")
  add_test(NAME tests_${part}_of_${parts} COMMAND modellint_tests --gtest_brief=1)
  set_tests_properties(tests_${part}_of_${parts} PROPERTIES
    ENVIRONMENT "GTEST_TOTAL_SHARDS=${parts};GTEST_SHARD_INDEX=${index}")
endforeach()

find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  file(GLOB scripts CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/integration/test_*.py")
  foreach(script IN LISTS scripts)
    cmake_path(GET script STEM name)
    add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${name}
             WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/integration")
    set_tests_properties(${name} PROPERTIES
      LABELS integration ENVIRONMENT "MODELLINT_PROGRAM_FOLDER=${PROJECT_BINARY_DIR}")
  endforeach()
endif()
