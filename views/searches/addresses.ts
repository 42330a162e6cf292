export function searchUrl(ref: string): string {
  return `searches/${ref.toWellFormed().split("/").map(encodeURIComponent).join("/")}`;
}

export function candidateUrl(ref: string, id: string): string {
  return `${searchUrl(ref)}/candidates/${encodeURIComponent(id)}`;
}
