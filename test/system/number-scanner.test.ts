import { expect, test } from "bun:test";
import { seededRandom } from "../../src/stats/random";
import { NumberScanner } from "../../src/system/formats/number-scanner";

const scanner = new NumberScanner();
const scanned = (text: string) =>
  scanner.read(Buffer.from(`:${text}}`), 1) === text.length + 1 ? scanner.value : undefined;

test("a number is read to the very float that Number gives, also next to the middle of two floats", () => {
  const random = seededRandom(1);
  const below = (bound: number) => Math.floor(random() * bound);
  const texts = Array.from({ length: 20_000 }, () => {
    const value = (random() - 0.5) * 10 ** (below(28) - 14);
    // An odd number of 54 bits lies between two floats, and its quotient by a power of two has an exact decimal.
    const [odd, halvings] = [2n ** 53n + 2n * BigInt(below(2 ** 52)) + 1n, 1 + below(60)];
    const digits = String(odd * 5n ** BigInt(halvings));
    const middle = `${digits[0]}.${digits.slice(1, 16 + below(6))}e${digits.length - 1 - halvings}`;
    return [String(value), value.toFixed(below(25)), value.toExponential(below(20)).toUpperCase(), middle];
  }).flat();
  expect(texts.filter((text) => !Object.is(scanned(text), Number(text)))).toEqual([]);
});

test("what is not a JSON number, or may not be exact or finite, is left alone", () => {
  const others = ["01", "-", "+1", ".5", "1.", "1.e3", "1e", "1e+", "1.2.3", "1e100", "1234567890123456", "NaN"];
  expect(others.filter((text) => scanned(text) !== undefined)).toEqual([]);
  expect(["-0", "0.0", "1E5", "123456789012345", "9e-99"].map(scanned)).toEqual([-0, 0, 1e5, 123456789012345, 9e-99]);
});
