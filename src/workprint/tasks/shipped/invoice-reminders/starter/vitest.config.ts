import { defineConfig } from "vitest/config";

export default defineConfig({
  // Globals let Testing Library clean up after each test.
  test: { environment: "jsdom", globals: true, maxWorkers: 1, testTimeout: 60_000 },
});
