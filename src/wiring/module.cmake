sluice_embed(opencode_plugin src/wiring/opencode/plugin.js)
