sluice_embed(vega_script node_modules/vega/build/vega.min.js)
sluice_embed(vega_lite_script node_modules/vega-lite/build/vega-lite.min.js)
sluice_embed(vega_embed_script node_modules/vega-embed/build/vega-embed.min.js)
