import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";

const ROOT = path.dirname(import.meta.dirname);

const pagesIn = (folder: string) =>
  fs.readdirSync(path.join(ROOT, folder)).flatMap(name => (name.endsWith(".md") ? path.join(folder, name) : []));

const proseOf = (page: string) => fs.readFileSync(path.join(ROOT, page), "utf8").replace(/^ *```.*?^ *```$/gms, "");

/** The ids that GitHub gives a page's headings. */
const anchorsOf = (page: string) =>
  Array.from(proseOf(page).matchAll(/^#+ (.+)$/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );

function linksOf(page: string) {
  const links = proseOf(page).matchAll(/\]\((?!\w+:)([^)#\s]*)(?:#([^)]+))?\)/g);
  return Array.from(links, ([, file, anchor]) => ({
    page,
    target: file ? path.join(path.dirname(page), file) : page,
    anchor,
  }));
}

test("every relative link leads to a file, and every anchor to a heading", () => {
  const links = [".", "docs", "bench", "test/conformance"].flatMap(pagesIn).flatMap(linksOf);
  const broken = links.filter(
    ({ target, anchor }) => !fs.existsSync(path.join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor)),
  );
  expect(links.some(({ anchor }) => anchor)).toBe(true);
  expect(broken).toEqual([]);
});

test("the contents list every page of the manual", () => {
  const contents = path.join("docs", "README.md");
  const listed = [contents, ...linksOf(contents).map(({ target }) => target)];
  expect(pagesIn("docs").filter(page => !listed.includes(page))).toEqual([]);
});
