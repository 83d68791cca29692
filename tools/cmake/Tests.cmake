# Registers what is in the tests/ folders, by name:
#
#   test_*.c    a cmocka program        test_*.py   a unittest file that drives the program
#   bench_*.c   a benchmark, not run    fuzz_*.c    a libFuzzer target; as a test, it replays
#   other .c    shared by that folder               testdata/fuzz/NAME/

pkg_check_modules(Cmocka REQUIRED IMPORTED_TARGET cmocka)
find_program(WARPLINT_PYTHON python3 HINTS /usr/bin REQUIRED)
option(WARPLINT_FUZZ "Link the fuzz targets with libFuzzer (needs clang)" OFF)
if(WARPLINT_FUZZ)
  target_compile_options(warplint_core PRIVATE -fsanitize=fuzzer-no-link)
  target_compile_options(warplint_program PRIVATE -fsanitize=fuzzer-no-link)
  target_compile_options(warplint_front PRIVATE -fsanitize=fuzzer-no-link)
endif()

set(test_environment
    WARPLINT=$<TARGET_FILE:warplint>
    WARPLINT_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache
    WARPLINT_SANITIZE=$<BOOL:${WARPLINT_SANITIZE}>
    PYTHONPATH=${PROJECT_SOURCE_DIR}/tools/testing
    PYTHONDONTWRITEBYTECODE=1)

function(warplint_test_program name source)
  cmake_path(GET source PARENT_PATH folder)
  file(GLOB shared CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER shared EXCLUDE REGEX "/(test|bench|fuzz)_[^/]*$")
  add_executable(${name} ${source} ${shared})
  target_compile_definitions(${name} PRIVATE TESTDATA="${PROJECT_SOURCE_DIR}/testdata")
  target_link_libraries(${name} warplint_program warplint_front Llvm PkgConfig::Cmocka)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests)
endfunction()

file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     analyzer/*.c analyzer/*.py db/*.c db/*.py rules/*.c rules/*.py tools/*.py)
foreach(file IN LISTS files)
  if(NOT file MATCHES "([a-z_]+)/tests/(test|bench|fuzz)_([a-z0-9_]+)\\.(c|py)$")
    continue()
  endif()
  set(name ${CMAKE_MATCH_1}.${CMAKE_MATCH_3})
  set(kind ${CMAKE_MATCH_2})
  set(topic ${CMAKE_MATCH_3})
  if(CMAKE_MATCH_4 STREQUAL py)
    add_test(NAME ${name} COMMAND ${WARPLINT_PYTHON} -m harness ${PROJECT_SOURCE_DIR}/${file})
  elseif(kind STREQUAL test)
    warplint_test_program(${name} ${file})
    add_test(NAME ${name} COMMAND ${name})
  elseif(kind STREQUAL bench)
    warplint_test_program(bench_${topic} ${file})
    continue()
  else()
    set(name fuzz_${topic})
    warplint_test_program(${name} ${file})
    if(WARPLINT_FUZZ)
      target_link_options(${name} PRIVATE -fsanitize=fuzzer)
      continue()
    endif()
    target_sources(${name} PRIVATE tools/testing/replay.c)
    add_test(NAME ${name} COMMAND ${name} ${PROJECT_SOURCE_DIR}/testdata/fuzz/${topic})
  endif()
  set_tests_properties(${name} PROPERTIES
                       ENVIRONMENT "${test_environment}" SKIP_RETURN_CODE 77 TIMEOUT 400)
endforeach()
