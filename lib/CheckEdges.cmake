# Fails if a source in FOLDER includes a library that the list ALLOWED lacks.
cmake_minimum_required(VERSION 3.22)
cmake_path(GET FOLDER FILENAME own)
file(GLOB sources ${FOLDER}/*.cpp ${FOLDER}/*.h)
foreach(source IN LISTS sources)
  file(STRINGS ${source} lines REGEX "^ *# *include *[\"<][^/]+/")
  foreach(line IN LISTS lines)
    string(REGEX MATCH "[\"<](\\.\\./)*([^/]+)/" _ "${line}")
    set(used ${CMAKE_MATCH_2})
    if(IS_DIRECTORY ${FOLDER}/../${used} AND NOT used STREQUAL own
       AND NOT used IN_LIST ALLOWED)
      message(SEND_ERROR "${source} includes ${used}, which lib/CMakeLists.txt "
                         "does not declare as a dependency of ${own}")
    endif()
  endforeach()
endforeach()
