# Turns the HTML report's style sheet and script into string literals.
foreach(name page.css page.js)
  set(file ${CMAKE_CURRENT_LIST_DIR}/${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  file(CONFIGURE OUTPUT page/${name}.inc CONTENT "R\"page(@text@)page\"\n" @ONLY)
endforeach()
target_include_directories(RegOptReport PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page)
