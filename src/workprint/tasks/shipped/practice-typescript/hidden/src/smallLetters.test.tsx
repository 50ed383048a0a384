import { render } from "@testing-library/react";
import { expect, test } from "vitest";

import { Initials } from "./Initials";

test("small letters", () => {
  expect(render(<Initials name="ada lovelace" />).container.textContent).toBe("AL");
});
