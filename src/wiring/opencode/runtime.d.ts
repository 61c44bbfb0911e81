// What the plugin takes from the runtime that OpenCode brings.
declare module "node:child_process";
