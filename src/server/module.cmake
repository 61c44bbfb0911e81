sluice_embed(openapi_json src/server/openapi.json)

# Every file of the page is built in, and listed for files.c as X(symbol, "/name").
file(GLOB web_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/web
  ${PROJECT_SOURCE_DIR}/web/*.html ${PROJECT_SOURCE_DIR}/web/*.css
  ${PROJECT_SOURCE_DIR}/web/*.js ${PROJECT_SOURCE_DIR}/web/*.svg)
set(web_file_list "")
foreach(name IN LISTS web_files)
  string(MAKE_C_IDENTIFIER web_${name} symbol)
  sluice_embed(${symbol} web/${name})
  string(APPEND web_file_list " X(${symbol}, \"/${name}\")")
endforeach()
file(CONFIGURE OUTPUT generated/web_files.h CONTENT "#define WEB_FILES(X)${web_file_list}\n")
set_source_files_properties(src/server/files.c PROPERTIES
  INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated)
