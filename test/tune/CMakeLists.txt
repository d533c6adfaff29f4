add_executable(regopt-fake-app FakeApp.cpp)
target_link_libraries(regopt-fake-app PRIVATE RegOptOptions)
