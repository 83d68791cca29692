# warplint_embed(TARGET PATTERN...) compiles text files into a target. Each becomes the list of its
# bytes and a NUL, in a file of the same path with ".inc" added:
#
#   static const unsigned char schema[] = {
#   #include "db/views.sql.inc"
#   };

if(CMAKE_SCRIPT_MODE_FILE)
  file(READ ${INPUT} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  file(WRITE ${OUTPUT} "${bytes}0\n")
  return()
endif()

function(warplint_embed target)
  file(GLOB_RECURSE inputs CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${ARGN})
  foreach(input IN LISTS inputs)
    set(output ${PROJECT_BINARY_DIR}/generated/${input}.inc)
    add_custom_command(OUTPUT ${output} DEPENDS ${input} VERBATIM
      COMMAND ${CMAKE_COMMAND} -DINPUT=${PROJECT_SOURCE_DIR}/${input} -DOUTPUT=${output}
              -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE})
    target_sources(${target} PRIVATE ${output})
  endforeach()
endfunction()
