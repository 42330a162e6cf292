// The part of the workspace's address that the server reads. The browser keeps the rest, such as the charts' controls.
import type { SheetOptions } from "../../../src/query/workspace/sheet";
import { address } from "../../addresses";

export type View = Omit<SheetOptions, "hold" | "limit" | "resultOrder"> & {
  limit?: number;
  /** The keys of the ticked rows, separated by commas. */
  selected?: string;
};

/** Without the parts that are empty or zero. */
export function viewAddress(view: View): string {
  return address("runs", Object.fromEntries(Object.entries(view).filter(([, value]) => value)));
}

/** The attributes of a link that changes these parts of the view, and keeps the rest. */
export function changing(view: View, change: View): { href: string; "data-change": string } {
  return { href: viewAddress({ ...view, ...change }), "data-change": JSON.stringify(change) };
}
