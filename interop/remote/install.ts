import { installPrograms } from "../../scripts/programs";

export async function install(): Promise<Record<string, string>> {
  installPrograms(["nginx", "rsync", "ssh", "sshd"]);
  return {};
}
