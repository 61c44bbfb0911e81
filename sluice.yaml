# For `sluice scan .` on this checkout: what the build and the tests leave behind is not ours.
scan:
  exclude: [build, node_modules, __pycache__, .mypy_cache]
