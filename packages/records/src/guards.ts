// Checks that generated code makes of a value. A function that holds one returns -1 for a value that does not fit.

export const unless = (condition: string): string => `if (!(${condition})) return -1;`;

/** Reading any property first tells V8 the object's map. Without that, `getPrototypeOf` is a call into its runtime. */
export const hasPrototype = (value: string, prototype: string): string =>
  `typeof ${value} === "object" && ${value} !== null && ` +
  `(${value}.constructor, Object.getPrototypeOf(${value}) === ${prototype})`;

/** An array that is only its items: neither a subclass's instance nor a match. */
export const isArray = (value: string): string =>
  `Array.isArray(${value}) && ${value}.constructor === Array && !("groups" in ${value})`;

/** V8 reads `for…in` from the object's map, and folds this form of the test for own fields into it. */
export const unlessFieldsAre = (value: string, names: string): string => `{
  let count = 0;
  for (const name in ${value}) {
    if (Object.prototype.hasOwnProperty.call(${value}, name) && name !== ${names}[count++]) return -1;
  }
  ${unless(`count === ${names}.length`)}
}`;
