// Reads a JSON array of Vega-Lite specs. For each, prints its schema errors and what Vega drew.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import Ajv from "ajv";
import * as vega from "vega";
import { compile } from "vega-lite";

const schema = createRequire(import.meta.url)("vega-lite/vega-lite-schema.json");
const ajv = new Ajv({
  strict: false, validateFormats: false, validateSchema: false, inlineRefs: false,
  code: { optimize: false },
});
const validate = ajv.compile(schema);

function* items(node) {
  for (const item of node.items ?? []) {
    if (node.marktype) yield { role: node.role, type: node.marktype, item };
    yield* items(item);
  }
}

async function render(spec) {
  const problems = validate(spec) ? [] : validate.errors.map((e) => `${e.instancePath} ${e.message}`);
  const logger = vega.logger(vega.Warn, undefined, (_, __, args) => problems.push([...args].join(" ")));
  const view = new vega.View(vega.parse(compile(spec, { logger }).spec), { renderer: "none", logger });
  const svg = await view.toSVG();
  const drawn = [...items(view.scenegraph().root)];
  const marks = drawn.filter(({ role, type }) => role === "mark" && type !== "group");
  return {
    problems,
    svg,
    texts: drawn.filter(({ type, item }) => type === "text" && item.opacity !== 0)
      .map(({ item }) => String(item.text)),
    marks: marks.filter(({ item }) => Number.isFinite(item.x + item.y)).length,
    descriptions: marks.map(({ item }) => item.description),
  };
}

const specs = JSON.parse(readFileSync(0, "utf8"));
console.log(JSON.stringify(await Promise.all(specs.map(render))));
