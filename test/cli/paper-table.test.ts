import { expect, test } from "bun:test";
import { plantStudy } from "../support/papers";
import { Sandbox } from "../support/sandbox";

test("a paper's table has the chosen columns, labels and digits, and tidy small numbers", async () => {
  const box = new Sandbox();
  plantStudy(box);
  const style = ["--columns", "optimizer, lr,accuracy,error,depth", "--spread", "sd", "--digits", "3"];
  const labels = ["lr=Rate $\\eta$", "accuracy=Top-1 (%)", "optimizer:adam_w=AdamW"].flatMap((text) => [
    "--label",
    text,
  ]);
  const lines = async (...flags: string[]) => (await box.ok(["compare", ...flags])).stdout.split("\n");
  expect((await lines(...style, ...labels)).slice(0, 4)).toEqual([
    "| optimizer | Rate $\\eta$ | Top-1 (%) | error ± sd | depth |",
    "| :-- | :-- | --: | --: | :-- |",
    "| AdamW | 10⁻⁵ | **0.910 ± 0.010** | (2.000 ± 0.100) × 10⁻⁷ | 3 |",
    "| λ≤1 \\& 5% | 3 × 10⁻⁴ | 0.810 ± 0.005 | (3.000 ± 0.100) × 10⁻⁷ | 3 |",
  ]);
  const bare = ["--format", "latex", "--columns", "lr,accuracy,error,delta(accuracy)", "--spread", "none"];
  expect((await lines(...bare, "--digits", "2", "--baseline", "params.lr = 0.0003")).slice(-6, -3)).toEqual([
    String.raw`$10^{-5}$ & \textbf{0.91} & 2.00${"$"}{}\times 10^{-7}$ & +0.10 [0.09, 0.11] \\`.replace("[", "{[}"),
    String.raw`3${"$"}{}\times 10^{-4}$ & 0.81 & 3.00${"$"}{}\times 10^{-7}$ & baseline \\`,
    String.raw`0.00316 & $-$0.25 & 4.00${"$"}{}\times 10^{-7}$ & $-$1.06 {[}$-$1.06, $-$1.06] \\`,
  ]);

  for (const [message, flags] of Object.entries({
    'Did you mean "accuracy"': ["--columns", "acuracy"],
    "names nothing in the table": ["--label", "optimizer:sgd=SGD"],
    "every column and digit": ["--format", "csv", "--digits", "0"],
  }))
    expect(await box.cli(["compare", ...flags])).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});
