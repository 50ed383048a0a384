export * from "../../src/workprint/privacy/files.js";
export { default as secretShapes } from "../../src/workprint/privacy/secret_shapes.json";
