import { CsvTokenizer } from "#formats";
import type { CsvDialect } from "#plan";
import { column, decimal, type FieldSyntax, settledType, structOf, TypeGuess } from "#schema";
import { typeText } from "./type-text.ts";

export function schemaOfCsv(line: string, dialect: CsvDialect, syntax: FieldSyntax): string {
  const tokenizer = new CsvTokenizer(dialect).reset(`${line}\n`);
  const fields = (tokenizer.next() ? tokenizer.row : [line]).map((cell, index) => {
    const guess = new TypeGuess(syntax);
    if (cell !== "" && cell !== syntax.nullValue) guess.see(cell);
    const type = guess.type.kind === "decimal" ? decimal(cell.replace(/\D/g, "").length, 0) : guess.type;
    return column(`_c${index}`, settledType(type));
  });
  return typeText(structOf(fields));
}
