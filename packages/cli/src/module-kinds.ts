import fs from "node:fs";

export const isTypeScript = (file: string): boolean => /\.([cm]?ts|tsx)$/.test(file);

/**
 * Whether to load a TypeScript file as an ES module whatever package.json says, or if there is none. Nearly every job
 * awaits at its top level, which CommonJS cannot, so only a file that uses CommonJS's own names is left to Node's rule.
 */
export function isTypeScriptModule(file: string): boolean {
  if (!/\.tsx?$/.test(file)) return file.endsWith(".mts");
  const source = fs.readFileSync(file, "utf8");
  const commonJs = /(?<![.\w])(require[.(]|module\.exports|__dirname|__filename|export\s*=)/;
  return source.includes("import.meta") || !commonJs.test(source);
}

export const isWithin = (packages: string[], specifier: string): boolean =>
  packages.some(name => specifier === name || specifier.startsWith(`${name}/`));
