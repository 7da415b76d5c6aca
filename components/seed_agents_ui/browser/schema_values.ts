/** What kind of field a JSON Schema gets, and the value that the entries in such fields stand for. */

/** Anyone may have written it, so each keyword is checked where it is used. */
export type Schema = Record<string, unknown>;
/** What is in a field: text, a tick, or the entries of a list or group. Undefined until it is touched. */
export type Entry = undefined | string | boolean | Entry[] | Map<string, Entry>;
export type Kind = "choice" | "text" | "number" | "boolean" | "list" | "group" | "json";

export interface Spec {
  name: string;
  /** As servers name it in a problem: `$.options.tags[0]`. */
  path: string;
  kind: Kind;
  schema: Schema;
  required: boolean;
  depth: number;
}

const MAX_DEPTH = 6;

const asSchema = (value: unknown): Schema =>
  value && typeof value === "object" && !Array.isArray(value) ? (value as Schema) : {};
const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const asText = (value: unknown) => (typeof value === "string" ? value : "");
export const choicesOf = (schema: Schema) => asList(schema.enum);

/** "This, or null" is how many generators write an optional field. */
function withoutNull(schema: Schema): Schema {
  const { anyOf, oneOf, ...rest } = schema;
  const options = asList(anyOf ?? oneOf).filter((each) => asSchema(each).type !== "null");
  if (options.length === 1) return { ...asSchema(options[0]), ...rest };
  const types = asList(schema.type).filter((each) => each !== "null");
  return types.length === 1 ? { ...schema, type: types[0] } : schema;
}

function kindOf(schema: Schema, depth: number): Kind {
  const { type = schema.properties && "object" } = schema;
  if (choicesOf(schema).length) return "choice";
  if (type === "string") return "text";
  if (type === "number" || type === "integer") return "number";
  if (type === "boolean") return "boolean";
  if (depth >= MAX_DEPTH) return "json";
  if (type === "array" && Object.keys(asSchema(schema.items)).length) return "list";
  const closed = schema.additionalProperties === false || (!depth && schema.properties);
  return type === "object" && (closed || Object.keys(asSchema(schema.properties)).length) ? "group" : "json";
}

function specOf(raw: unknown, name: string, path: string, required: boolean, depth: number): Spec {
  const schema = withoutNull(asSchema(raw));
  return { name, path, kind: kindOf(schema, depth), schema, required, depth };
}

export const rootOf = (schema: unknown) => specOf(schema, "input", "$", true, 0);

export const itemOf = ({ schema, name, path, depth }: Spec, index: number) =>
  specOf(schema.items, `${name} ${index + 1}`, `${path}[${index}]`, true, depth + 1);

/** Required fields come first: the wire does not keep the order in which they were written. */
export function membersOf({ schema, path, depth }: Spec): Spec[] {
  const required = asList(schema.required).filter((name) => typeof name === "string");
  const properties = new Map(Object.entries(asSchema(schema.properties)));
  return [...new Set([...required, ...properties.keys()])].map((name) =>
    specOf(properties.get(name), name, `${path}.${name}`, required.includes(name), depth + 1),
  );
}

function entryFor(spec: Spec, value: unknown): Entry {
  if (value === undefined || value === null) return;
  switch (spec.kind) {
    case "list":
      return asList(value).map((each, index) => entryFor(itemOf(spec, index), each));
    case "group": {
      const given = new Map(Object.entries(asSchema(value)));
      return new Map(
        membersOf(spec).map((member) => [member.name, entryFor(member, given.get(member.name))]),
      );
    }
    case "boolean":
      return value === true;
    case "text":
      return asText(value);
    default:
      return JSON.stringify(value);
  }
}

/** An untouched field shows its default. */
export const shownIn = (spec: Spec, entry: Entry) => entry ?? entryFor(spec, spec.schema.default);
export const entriesIn = (entry: Entry) => (Array.isArray(entry) ? entry : []);
export const membersIn = (entry: Entry) => (entry instanceof Map ? entry : new Map<string, Entry>());

const isBlank = (entry: Entry): boolean =>
  entry instanceof Map ? [...entry.values()].every(isBlank) : Array.isArray(entry) ? !entry.length : !entry;

/**
 * The value of a field, or undefined to leave it out. Notes every field's path in `problems`, with what is
 * wrong there if anything is.
 */
export function readEntry(spec: Spec, touched: Entry, problems: Map<string, string>): unknown {
  problems.set(spec.path, "");
  try {
    return checked(spec, shownIn(spec, touched), problems);
  } catch (problem) {
    problems.set(spec.path, (problem as Error).message);
  }
}

function checked(spec: Spec, entry: Entry, problems: Map<string, string>): unknown {
  const { kind, schema, required } = spec;
  if (kind === "boolean") return entry || (required || schema.default === true ? false : undefined);
  if (!required && isBlank(entry)) return;
  if (kind === "group") {
    const members = membersOf(spec).map((each) => [
      each.name,
      readEntry(each, membersIn(entry).get(each.name), problems),
    ]);
    return Object.fromEntries(members.filter(([, value]) => value !== undefined));
  }
  if (kind === "list") {
    const items = entriesIn(entry).map((each, index) => readEntry(itemOf(spec, index), each, problems));
    within(items.length, schema.minItems, schema.maxItems, "Needs", " items");
    return items;
  }
  const text = asText(entry);
  if (!(kind === "text" ? text : text.trim())) {
    if (!spec.depth) return {};
    if (required) throw new Error("This is required.");
    return;
  }
  if (kind === "number") return numberIn(text.trim(), schema);
  if (kind !== "text") return jsonIn(text);
  within([...text].length, schema.minLength, schema.maxLength, "Needs", " characters");
  return text;
}

function within(value: number, least: unknown, most: unknown, verb: string, unit = "") {
  if (typeof least === "number" && value < least) throw new Error(`${verb} at least ${least}${unit}.`);
  if (typeof most === "number" && value > most) throw new Error(`${verb} at most ${most}${unit}.`);
}

function exact(value: unknown) {
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    throw new RangeError("This number has too many digits to be sent exactly.");
  }
  return value;
}

function numberIn(text: string, schema: Schema) {
  if (!/^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(text))
    throw new Error("Write a number, such as 12 or 0.5.");
  const value = Number(text);
  if (schema.type === "integer" && !Number.isInteger(value)) throw new Error("Write a whole number.");
  within(value, schema.minimum, schema.maximum, "Must be");
  return exact(value);
}

function jsonIn(text: string) {
  try {
    return JSON.parse(text.trim(), (_, value) => exact(value));
  } catch (error) {
    throw error instanceof SyntaxError ? new Error(`This is not JSON. ${error.message}`) : error;
  }
}
