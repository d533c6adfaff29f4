# The installed tree is relocatable: regopt finds all else from its own path.
install(TARGETS regopt RUNTIME DESTINATION bin)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/regopt DESTINATION lib)
install(FILES ../LICENSE ../README.md DESTINATION share/doc/regopt)
install(DIRECTORY ../docs DESTINATION share/doc/regopt)
# zstd is linked in, and its licence asks for its notice to go along.
install(FILES /usr/share/doc/libzstd-dev/copyright OPTIONAL
        DESTINATION share/doc/regopt RENAME LICENSE.zstd)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_NAME regopt)
  set(CPACK_PACKAGE_FILE_NAME
      regopt-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
