// The main tests of the pages, as they are, in stock Firefox.
import { describe } from "bun:test";
import { inFirefox } from "../../test/support/browser";

for (const name of ["workspace", "run-page", "run-tabs", "run-words", "truthful", "catalog", "compare"]) {
  describe(`in Firefox: ${name}`, () => inFirefox(() => import(`../../test/pages/${name}.test.ts`)));
}
