/* The minified Vega libraries, built into the program. A page loads them in this order. Under a
 * content security policy, pass `ast: true` to vegaEmbed so that it needs no eval. */
#pragma once

extern const char vega_script[];
extern const char vega_lite_script[];
extern const char vega_embed_script[];
