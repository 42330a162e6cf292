// Writes a local time by a Go time layout, which spells out the reference time Mon Jan 2 15:04:05 MST 2006.

const TOKEN =
  /January|Jan(?![a-z])|Monday|Mon(?![a-z])|MST|2006|__2|_2(?!006)|002|0[1-6]|15|[1-5]|PM|pm|[-Z]07(?:0000|:00:00|00|:00)?|[.,](?:0+|9+)(?!\d)/g;

const pad = (value: number, width = 2, filler = "0"): string => String(value).padStart(width, filler);
const named = (time: Date, options: Intl.DateTimeFormatOptions): string => time.toLocaleString("en-US", options);
const hour12 = (time: Date): number => time.getHours() % 12 || 12;

function dayOfYear(time: Date): number {
  const year = time.getFullYear();
  return (Date.UTC(year, time.getMonth(), time.getDate()) - Date.UTC(year, 0, 0)) / 86_400_000;
}

function offset(time: Date, token: string): string {
  const east = -time.getTimezoneOffset();
  if (east === 0 && token.startsWith("Z")) return "Z";
  const parts = [Math.trunc(Math.abs(east) / 60), Math.abs(east) % 60, 0];
  return (east < 0 ? "-" : "+") + token.slice(1).replace(/\d\d/g, () => pad(parts.shift() as number));
}

function fraction(time: Date, token: string): string {
  const digits = (token[0] + pad(time.getMilliseconds(), 3).padEnd(9, "0")).slice(0, token.length);
  return token.endsWith("9") ? digits.replace(/[.,]?0*$/, "") : digits;
}

const fields: Record<string, (time: Date) => string | number> = {
  January: (time) => named(time, { month: "long" }),
  Jan: (time) => named(time, { month: "short" }),
  Monday: (time) => named(time, { weekday: "long" }),
  Mon: (time) => named(time, { weekday: "short" }),
  MST: (time) => named(time, { timeZoneName: "short" }).replace(/.*\s/, ""),
  "2006": (time) => pad(time.getFullYear(), 4),
  "06": (time) => pad(time.getFullYear() % 100),
  "01": (time) => pad(time.getMonth() + 1),
  "1": (time) => time.getMonth() + 1,
  "02": (time) => pad(time.getDate()),
  _2: (time) => pad(time.getDate(), 2, " "),
  "2": (time) => time.getDate(),
  "002": (time) => pad(dayOfYear(time), 3),
  __2: (time) => pad(dayOfYear(time), 3, " "),
  "15": (time) => pad(time.getHours()),
  "03": (time) => pad(hour12(time)),
  "3": hour12,
  "04": (time) => pad(time.getMinutes()),
  "4": (time) => time.getMinutes(),
  "05": (time) => pad(time.getSeconds()),
  "5": (time) => time.getSeconds(),
  PM: (time) => (time.getHours() < 12 ? "AM" : "PM"),
  pm: (time) => (time.getHours() < 12 ? "am" : "pm"),
};

export function formatGoLayout(layout: string, time: Date): string {
  return layout.replace(TOKEN, (token) =>
    String(fields[token]?.(time) ?? (/^[.,]/.test(token) ? fraction : offset)(time, token)),
  );
}
