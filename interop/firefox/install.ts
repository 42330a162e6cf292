import { installPrograms } from "../../scripts/programs";

export async function install(): Promise<Record<string, string>> {
  installPrograms(["firefox"]);
  return {};
}
