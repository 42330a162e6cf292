// Files imported `with { type: "file" }` are their paths.
declare module "*.min.js" {
  const path: string;
  export default path;
}
declare module "*.min.css" {
  const path: string;
  export default path;
}
