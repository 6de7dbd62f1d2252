// Users' names and values as SQL, in which they stay data.
import { HibanaError } from "#plan";

export function sqlName(name: string): string {
  if (name === "" || name.includes("\0"))
    throw new HibanaError(`${JSON.stringify(name)} cannot name a column. Rename it.`);
  return `"${name.replaceAll('"', '""')}"`;
}

export function sqlText(text: string): string {
  const literal = `'${text.replaceAll("'", "''").replaceAll("\0", "' || chr(0) || '")}'`;
  return text.includes("\0") ? `(${literal})` : literal;
}
