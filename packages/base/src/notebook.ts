/** One output in several forms, by media type. A notebook shows the richest that it knows. */
export type MimeBundle = { "text/plain"?: string } & Record<string, unknown>;

/** What the Jupyter kernel offers the library. */
export interface Notebook {
  /** Outputs appear in the order of the calls, and a cell ends only when its own have. */
  show(output: Promise<MimeBundle>): Promise<void>;
  /** Replaces the lines of progress below the running cell. */
  showProgress(lines: string[]): void;
}

/** The kernel and the library are bundled apart, so they meet at a global. */
const NOTEBOOK = Symbol.for("hibana.notebook");

export const currentNotebook = (): Notebook | undefined => Reflect.get(globalThis, NOTEBOOK);

export function offerNotebook(notebook: Notebook): void {
  Object.defineProperty(globalThis, NOTEBOOK, { value: notebook });
}

/** The method by which a value gives its own `MimeBundle`, as in other JavaScript kernels. */
export const RICH_OUTPUT: unique symbol = Symbol.for("Jupyter.display");

export const hasRichOutput = (value: unknown): value is { [RICH_OUTPUT](): MimeBundle | Promise<MimeBundle> } =>
  typeof Object(value)[RICH_OUTPUT] === "function";

export const escapeHtml = (text: string): string => text.replace(/[&<>"']/g, mark => `&#${mark.charCodeAt(0)};`);
