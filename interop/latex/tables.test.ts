import { expect } from "bun:test";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { testWith } from "../../test/support/needs";
import { plantStudy } from "../../test/support/papers";
import { Sandbox } from "../../test/support/sandbox";

testWith("pdflatex", "pdftotext")(
  "pdfLaTeX compiles the tables, and their text and numbers are in the PDF",
  async () => {
    const box = new Sandbox();
    plantStudy(box);
    const styles = [
      ["--baseline", "params.lr = 0.0003"],
      [
        "--columns",
        "optimizer,lr,accuracy",
        "--spread",
        "sd",
        "--label",
        "lr=Rate $\\eta$",
        "--label",
        "accuracy=Top-1 (%) ↑",
      ],
      ["--metric", "error", "--columns", "condition,error,p"],
    ];
    const tables = [];
    for (const flags of styles) tables.push((await box.ok(["compare", "--format", "latex", ...flags])).stdout);
    const preamble = String.raw`\documentclass{article}\usepackage{booktabs}\usepackage[paperwidth=50cm]{geometry}`;
    box.write({ "paper.tex": `${preamble}\n\\begin{document}\n${tables.join("\n\\bigskip\n")}\\end{document}\n` });
    const { code, stdout } = await box.spawn(["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"])
      .done;
    expect(code, stdout).toBe(0);
    if (process.env.SCREENSHOTS)
      copyFileSync(join(box.project, "paper.pdf"), join(process.env.SCREENSHOTS, "paper.pdf"));
    const text = (await box.spawn(["pdftotext", "-layout", "paper.pdf", "-"]).done).stdout.replace(/\s/g, "");
    for (const shown of [
      "Rateη",
      "Top-1(%)↑",
      "λ≤1&5%",
      "3×10−4",
      "0.9100±0.0100",
      "−0.2500",
      "[\\input{x}]",
      "<0.0001",
    ])
      expect(text).toContain(shown);
  },
);
