// types.js BELFRY [FOLDER]: writes what the console knows of the API, from `belfry openapi`.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import openapiTS, { astToString } from "openapi-typescript";

/**
 * @typedef {{ type?: string | string[], format?: string, enum?: string[], maxLength?: number,
 *   default?: unknown, items?: Schema, properties?: Record<string, Schema> }} Schema
 */

const [belfry, folder = "src/api/generated"] = process.argv.slice(2);
if (!belfry) throw new Error("usage: npm run types -- PATH_OF_BELFRY [FOLDER]");

const HEADER = "// Made by tools/types.js from the OpenAPI document. Do not edit.\n";
const FORMS =
  /^(\w+Fields|(Trigger|Backfill|Pause|RotateToken|Password|User|Token|Group|Secret|Acknowledge|Silence|RetryRuns)Request)$/;
const ONE_LINE_BYTES = 1024;

/** @param {Schema} schema */
function kindOf({ type, format, enum: choices, items, maxLength = 0 }) {
  if (items) return items.type === "integer" ? "numbers" : "list";
  if (choices) return "choice";
  if (type === "object") return "map";
  if (type === "integer") return "number";
  if (type !== "string") return type;
  return format ?? (maxLength > ONE_LINE_BYTES ? "lines" : "text");
}

/** One line for each field, by its dotted path. @param {Schema} schema @returns {string[]} */
function shapeLines(schema, prefix = "") {
  return Object.entries(schema.properties ?? {}).flatMap(([name, field]) => {
    if (field.properties) return shapeLines(field, `${prefix}${name}.`);
    const choices = field.enum ?? field.items?.enum;
    const shape = { kind: kindOf(field), choices, default: field.default };
    return `    "${prefix}${name}": ${JSON.stringify(shape)},\n`;
  });
}

const source = execFileSync(belfry, ["openapi"], { encoding: "utf8" });
/** @type {(text: string) => { components: { schemas: Record<string, Schema> } }} */
const parse = JSON.parse;
const shapes = Object.entries(parse(source).components.schemas)
  .filter(([name]) => FORMS.test(name))
  .map(([name, schema]) => `  ${name}: {\n${shapeLines(schema).join("")}  },\n`);
// Without comments and empty slots, the file changes only when the API's shape does.
const types = astToString(await openapiTS(source, { defaultNonNullable: false }), {
  formatOptions: { removeComments: true },
}).replace(/^ {8}(get|put|post|delete|options|head|patch|trace)\?: never;\n/gm, "");

mkdirSync(folder, { recursive: true });
writeFileSync(`${folder}/openapi.ts`, HEADER + types);
writeFileSync(
  `${folder}/shapes.ts`,
  `${HEADER}export const shapes = {\n${shapes.join("")}} as const;\n`,
);
