/** A parameter, as in a JSON ABI. */
export interface Param {
  name?: string;
  type: string;
  components?: Param[];
}

/** What the user has typed for one parameter: text, or a draft for each part of a tuple or array. The server parses it. */
export type Draft = string | Draft[];

/** A longer array is typed as JSON, not in a box for each item. */
const MAX_BOXES = 32;

/** An array's item type and, if it is fixed, its length. */
export function arrayOf(param: Param): { item: Param; length?: number } | undefined {
  const [, type, length] = /^(.*)\[(\d*)\]$/.exec(param.type) ?? [];
  if (type === undefined) return undefined;
  return { item: { type, components: param.components }, length: length ? Number(length) : undefined };
}

/** Fits a value from a shared URL to a parameter. With no value it gives an empty draft. */
export function draftFor(param: Param, value?: unknown, room = MAX_BOXES): Draft {
  const array = arrayOf(param);
  const asText = typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
  if (!array && !param.components) return asText || (param.type === 'bool' ? 'false' : '');
  // What does not fit stays as text, so that nothing is dropped unseen and the server can say what is wrong.
  if (value !== undefined && !Array.isArray(value)) return asText;
  const parts: unknown[] | undefined = value;
  const length = (array ? array.length : param.components?.length) ?? parts?.length ?? 0;
  if ((array && length > room) || (parts && parts.length !== length)) return asText;
  return Array.from({ length }, (_, i) =>
    array
      ? draftFor(array.item, parts?.[i], room / length)
      : draftFor(param.components?.[i] as Param, parts?.[i], room),
  );
}

/** Reads the `args` of a shared URL, a JSON array. Bare integers are read as text, which keeps every digit. */
export function parseArgs(json: string): unknown[] | undefined {
  try {
    const quoted = json.replace(/"(?:[^"\\]|\\.)*"|(-?\d[\d.eE+-]*)/g, (token, number) =>
      number ? `"${number}"` : token,
    );
    const args: unknown = JSON.parse(quoted);
    return Array.isArray(args) ? args : undefined;
  } catch {
    return undefined;
  }
}
