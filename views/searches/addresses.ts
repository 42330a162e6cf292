import { escaped, inPath } from "../addresses";

export function searchUrl(ref: string): string {
  return `searches/${inPath(ref)}`;
}

export function candidateUrl(ref: string, id: string): string {
  return `${searchUrl(ref)}/candidates/${escaped(id)}`;
}
