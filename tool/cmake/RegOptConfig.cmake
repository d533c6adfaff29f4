# find_package(RegOpt) gives regopt_enable, and the targets RegOpt::regopt and
# RegOpt::plugin. It serves the build folder and any installation alike.
get_filename_component(_regopt_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." REALPATH)
set(RegOpt_EXECUTABLE "${_regopt_prefix}/bin/regopt")

if(NOT EXISTS "${RegOpt_EXECUTABLE}")
  set(RegOpt_FOUND FALSE)
  set(RegOpt_NOT_FOUND_MESSAGE "there is no ${RegOpt_EXECUTABLE}")
elseif(NOT TARGET RegOpt::regopt)
  add_executable(RegOpt::regopt IMPORTED GLOBAL)
  set_property(TARGET RegOpt::regopt PROPERTY IMPORTED_LOCATION
               "${RegOpt_EXECUTABLE}")
  if(EXISTS "${_regopt_prefix}/lib/RegOpt.so")
    add_library(RegOpt::plugin MODULE IMPORTED GLOBAL)
    set_property(TARGET RegOpt::plugin PROPERTY IMPORTED_LOCATION
                 "${_regopt_prefix}/lib/RegOpt.so")
  endif()
endif()
unset(_regopt_prefix)

include("${CMAKE_CURRENT_LIST_DIR}/RegOptEnable.cmake")
