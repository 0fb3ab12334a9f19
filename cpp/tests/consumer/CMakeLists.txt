# A program of someone else's, which links the installed core.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)
find_package(mdlshape REQUIRED)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE mdlshape::core)
