# Loading four shared libraries takes a fifth of a hook's whole run, so the program takes in their
# archives where the system has them. libsluice always uses the shared ones.
option(SLUICE_STATIC_LIBRARIES "Link GLib, Jansson, libyaml and PCRE2 into the program" OFF)
if(SLUICE_STATIC_LIBRARIES)
  foreach(name glib-2.0 jansson yaml pcre2-8)
    find_library(${name}_archive lib${name}.a)
    if(${name}_archive)
      target_link_libraries(sluice PRIVATE ${${name}_archive})
    endif()
  endforeach()
endif()

include(CheckLinkerFlag)
check_linker_flag(C "LINKER:--fatal-warnings,-z,pack-relative-relocs" can_pack_relocations)
if(can_pack_relocations)
  target_link_options(sluice PRIVATE LINKER:-z,pack-relative-relocs)
endif()
