export { default as programs } from "../../src/workprint/languages/programs.json";
