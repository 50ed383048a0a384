import { render } from "@testing-library/react";
import { expect, test } from "vitest";

import { Initials } from "./Initials";

test("three words", () => {
  expect(render(<Initials name="Ada King Lovelace" />).container.textContent).toBe("AKL");
});
