import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { idsOfSlug } from "../../src/catalog/experiments/id-format";
import { printing, Sandbox } from "../support/sandbox";

test("a slug that names one experiment works wherever its id does", async () => {
  const box = new Sandbox();
  for (const id of ["20260101-mlp", "20260101-wide-mlp"])
    box.experiment(id, printing({ type: "metric", name: "loss", value: 1 }), "results: {loss: min}");
  expect((await box.run("mlp")).record().experiment).toBe("20260101-mlp");
  await box.ok(["run", "wide-mlp"]);
  expect(await box.json(["compare", "wide-mlp", "--baseline", "mlp"])).toMatchObject({ conditions: [{}, {}] });
  const dir = `${box.project}/experiments/${(await box.ok(["new", "next", "--based-on", "mlp"])).stdout.trim()}`;
  expect(readFileSync(`${dir}/experiment.yaml`, "utf8")).toContain("20260101-mlp");
  expect((await (await box.serve()).get("/experiments/mlp")).status).toBe(200);
  box.experiment("20260202-mlp", ":");
  expect((await box.cli(["run", "mlp"])).stderr).toContain("Give one's id: 20260101-mlp, 20260202-mlp.");
});

test("a slug is found in a project's own format of ids", () => {
  const ids = ["2025/Sep-03/mlp", "2025/Sep-03/wide-mlp", "mlp"];
  expect(ids.filter((id) => idsOfSlug("{date:2006/Jan-02}/{slug}", "mlp").test(id))).toEqual([ids[0]]);
});
