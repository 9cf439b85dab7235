cmake_minimum_required(VERSION 3.20)
project(pantry CXX)
set(CMAKE_CXX_STANDARD 17)

add_library(pantry src/cache.cpp src/policy.cpp src/size.cpp src/stats.cpp)
target_include_directories(pantry PUBLIC include)

enable_testing()
find_package(GTest REQUIRED)
foreach(name cache_test size_test)
  add_executable(${name} tests/${name}.cpp)
  target_link_libraries(${name} pantry GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
