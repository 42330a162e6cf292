// The main tests of the pages, as they are, in stock Firefox.
import { inFirefox } from "../../test/support/browser";

await inFirefox(async () => {
  for (const name of ["workspace", "run-page", "run-tabs", "run-words", "truthful", "catalog", "compare"]) {
    await import(`../../test/web/${name}.test.ts`);
  }
});
