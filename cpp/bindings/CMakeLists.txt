find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 REQUIRED CONFIG HINTS ${Python_SITEARCH})

#One module for each instruction set : in one binary the linker would merge their copies of Eigen's templates.
if(DEFINED ENV{MDLSHAPE_BUILDS})
  set(builds $ENV{MDLSHAPE_BUILDS})
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64"
       AND NOT MINGW)  # whose GCC does not align the stack for AVX
  set(builds baseline avx2)
else()
  set(builds baseline)
endif()
set(MDLSHAPE_BUILDS "${builds}" CACHE STRING "Instruction sets to build the extension for")
if(MSVC)
  set(avx2_flags /arch:AVX2)
#Python does not bring the C++ runtime, and an older one that another package has loaded can crash us.
  set(CMAKE_MSVC_RUNTIME_LIBRARY "MultiThreaded$<$<CONFIG:Debug>:Debug>")
else()
  set(avx2_flags -mavx2 -mfma)
endif()

file(GLOB sources CONFIGURE_DEPENDS bind_*.cpp)

function(mdlshape_add_module name)
  pybind11_add_module(${name} NO_EXTRAS ${ARGN})
  mdlshape_set_warnings(${name})
  if(MINGW)
    target_link_options(${name} PRIVATE -static)  # Python does not look for DLLs on the PATH.
  endif()
  install(TARGETS ${name} LIBRARY DESTINATION mdlshape/_core)
endfunction()

mdlshape_add_module(processor processor.cpp)
foreach(build ${MDLSHAPE_BUILDS})
  mdlshape_add_core(core_${build} ${${build}_flags})
  mdlshape_add_module(${build} module.cpp ${sources})
  target_compile_definitions(${build} PRIVATE MDLSHAPE_MODULE=${build} MDLSHAPE_VERSION="${PROJECT_VERSION}")
  target_link_libraries(${build} PRIVATE core_${build})
  if(NOT MSVC)
#The bindings only convert, so they are compiled for a short build.
    target_compile_options(${build} PRIVATE -O1)
  endif()
endforeach()
