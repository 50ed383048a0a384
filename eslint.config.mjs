import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv/", "dist/", "src/workprint/**/vendor/", "src/workprint/tasks/shipped/", "tests/tasks/plausible/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, ...globals.node, ...globals.webextensions } },
    rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" },
  },
];
