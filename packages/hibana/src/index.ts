export { VERSION } from "#plan";
