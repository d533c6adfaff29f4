include(StaticClang.cmake)
include(ResourceHeaders.cmake)

# All of regopt's libraries, for the programs that carry their own Clang.
get_directory_property(libraries DIRECTORY ../lib BUILDSYSTEM_TARGETS)
add_library(RegOptAll INTERFACE)
target_link_libraries(RegOptAll INTERFACE ${libraries})

file(GLOB sources CONFIGURE_DEPENDS regopt/*.cpp)
add_executable(regopt ${sources})
target_compile_definitions(regopt PRIVATE REGOPT_VERSION="${PROJECT_VERSION}")
target_link_libraries(regopt PRIVATE RegOptAll RegOptStaticClang)

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

include(Package.cmake)
