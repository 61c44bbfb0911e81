tools: &t {write: [a, "b"]}
jobs:
  a: &j {schedule: "@daily", duration: 1h30m}
  b: {<<: [*j], tables: t}
scan: {exclude: ~}
