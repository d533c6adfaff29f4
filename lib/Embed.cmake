# regopt_embed(<target> <file>...) lets the target's sources include
# "<file's name>.inc", which is the file's bytes as the initialiser of a string
# view: {"...", size}. A zero byte follows them.
function(regopt_embed target)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}.embedded)
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file)
    cmake_path(GET file FILENAME name)
    add_custom_command(OUTPUT ${folder}/${name}.inc
      COMMAND ${CMAKE_COMMAND} -DINPUT=${file} -DOUTPUT=${folder}/${name}.inc
              -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${file} ${CMAKE_CURRENT_FUNCTION_LIST_FILE} VERBATIM)
    target_sources(${target} PRIVATE ${folder}/${name}.inc)
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  file(READ ${INPUT} bytes HEX)
  file(SIZE ${INPUT} size)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  file(WRITE ${OUTPUT} "{\"${bytes}\", ${size}}\n")
endif()
