import { installPrograms } from "../../scripts/programs";

export async function install(): Promise<Record<string, string>> {
  installPrograms(["pdflatex", "pdftotext"]);
  return {};
}
