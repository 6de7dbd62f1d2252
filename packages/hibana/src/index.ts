export * from "#client";
export { VERSION } from "#plan";
