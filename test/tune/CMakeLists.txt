add_executable(regopt-fake-app FakeApp.cpp
  ${PROJECT_SOURCE_DIR}/lib/Replay/CubinSymbols.cpp)
target_link_libraries(regopt-fake-app PRIVATE RegOptOptions)
