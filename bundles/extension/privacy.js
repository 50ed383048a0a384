export * from "../../src/workprint/privacy/files.js";
export * from "../../src/workprint/privacy/secrets.js";
