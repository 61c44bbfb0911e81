// Reads {document, samples: [{pointer, value}]} on stdin, and prints each value that its schema rejects.
import { text } from "node:stream/consumers";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";

const { document, samples } = JSON.parse(await text(process.stdin));
const ajv = addFormats(new Ajv({ strict: false })).addSchema(document, "api");
for (const { pointer, value } of samples) {
  if (!ajv.validate(`api${pointer}`, value)) console.log(pointer, ajv.errorsText(), value);
}
