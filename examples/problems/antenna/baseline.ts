// Weights that fall from the middle of the line to its ends. With these defaults they hardly fall at all.
const declared = await Bun.file(process.env.HILLCLIMB_PARAMS ?? "params.json").json();
const param = (name: string): number => declared[name].value ?? declared[name].default;

const elements = 24;
const weights = Array.from({ length: elements }, (_, index) => {
  const bell = Math.sin((Math.PI * (index + 0.5)) / elements) ** param("power");
  const weight = param("pedestal") + (1 - param("pedestal")) * bell;
  return index === 0 || index === elements - 1 ? weight * param("ends") : weight;
});
await Bun.write("weights.json", JSON.stringify(weights));
