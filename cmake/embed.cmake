# Builds a file of the checkout into the program as `extern const char NAME[]`, ended by a NUL.
function(sluice_embed name path)
  set(file ${PROJECT_SOURCE_DIR}/${path})
  set(source ${PROJECT_BINARY_DIR}/generated/${name}.S)
  file(CONFIGURE OUTPUT ${source} CONTENT "\
.section .rodata.${name},\"a\"
.global ${name}
.hidden ${name}
${name}:
.incbin \"${file}\"
.byte 0
.section .note.GNU-stack,\"\",%progbits
")
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${file})
  target_sources(core PRIVATE ${source})
endfunction()
