/** Milkdown's blocks, each with room for how it was written. There are no marks, images or HTML. */
import type { Ctx } from "@milkdown/ctx";
import * as commonmark from "@milkdown/preset-commonmark";
import * as gfm from "@milkdown/preset-gfm";
import type { NodeSpec } from "@milkdown/prose/model";
import type { $NodeSchema } from "@milkdown/utils";

export const blocks = [
  commonmark.docSchema,
  commonmark.paragraphAttr,
  commonmark.paragraphSchema,
  commonmark.headingIdGenerator,
  commonmark.headingSchema,
  commonmark.blockquoteAttr,
  commonmark.blockquoteSchema,
  commonmark.codeBlockAttr,
  commonmark.codeBlockSchema,
  commonmark.hrAttr,
  commonmark.hrSchema,
  commonmark.bulletListSchema,
  commonmark.orderedListAttr,
  commonmark.orderedListSchema,
  commonmark.listItemAttr,
  gfm.extendListItemSchemaForTask,
  gfm.tableSchema,
  gfm.tableHeaderRowSchema,
  gfm.tableRowSchema,
  gfm.tableHeaderSchema,
  gfm.tableCellSchema,
  commonmark.textSchema,
].flat();

export function rememberSpelling(ctx: Ctx) {
  function extend(block: $NodeSchema<string>, defaults: object, spec: NodeSpec = {}) {
    const attrs = Object.entries(defaults).map(([name, value]) => [name, { default: value }]);
    ctx.update(block.key, (original) => (ctx) => {
      const base = original(ctx);
      return Object.assign({ ...base, attrs: { ...base.attrs, ...Object.fromEntries(attrs) } }, spec);
    });
  }

  extend(commonmark.paragraphSchema, {}, { whitespace: "pre" });
  // Milkdown would give a heading an id made of its text, which could shadow one of the page's.
  extend(commonmark.headingSchema, {}, { whitespace: "pre", toDOM: ({ attrs }) => [`h${attrs.level}`, 0] });
  extend(commonmark.codeBlockSchema, { fence: "```" });
  extend(commonmark.hrSchema, { source: "---" });
  extend(
    commonmark.bulletListSchema,
    { marker: "-" },
    { toDOM: ({ attrs }) => ["ul", { "data-marker": attrs.marker }, 0] },
  );
  extend(commonmark.orderedListSchema, { marker: "." });
  extend(gfm.extendListItemSchemaForTask, { indent: null });
  extend(gfm.tableSchema, { rule: "" });
  extend(gfm.tableHeaderRowSchema, { source: "" });
  extend(gfm.tableRowSchema, { source: "" });
}
