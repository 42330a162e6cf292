// An experiment's runs, as far as they bear on how each other is filed.

import { type Filing, namesApart, splitSeed, storable } from "../import/identity";
import type { Steps } from "../log";
import { chosenName } from "./run-names";
import { PARENT_TAG, paramsOf, type StoredRun } from "./stored-run";

const NAME_TAG = "mlflow.runName";

export interface PeerStore {
  /** Of all the experiment's runs, also those that are deleted or not being imported, so that every import files alike. */
  ids(): string[];
  tag(id: string, name: string): string | undefined;
  state(id: string): Pick<StoredRun, "status" | "start"> & { isDeleted: boolean };
  relative: StoredRun["relative"];
}

type Peer = Filing & { id: string; start: number };

function peerOf(store: PeerStore, id: string, seedParam: string): Peer | undefined {
  const [name, family] = [chosenName(store.tag(id, NAME_TAG)), store.tag(id, PARENT_TAG)];
  if (name === undefined && family === undefined) return undefined;
  const [labels, { status, start, isDeleted }] = [store.relative(id), store.state(id)];
  const { params, seed } = splitSeed(paramsOf(store, labels), seedParam);
  return {
    ...{ id, name, family, seed, params: storable(params), start: Number(start) || 0 },
    isBare: family !== undefined && labels.params.size === 0,
    isVoid: family === undefined && (isDeleted || status !== "FINISHED"),
  };
}

/** Reads the experiment once, when it is first asked. */
export function namesAmong(store: PeerStore): StoredRun["nameApart"] {
  let names: Map<string, string | undefined> | undefined;
  return function* (wanted, seedParam): Steps<string | undefined> {
    if (names) return names.get(wanted);
    const peers: Peer[] = [];
    for (const id of store.ids().sort()) {
      try {
        const peer = peerOf(store, id, seedParam);
        if (peer) peers.push(peer);
      } catch {
        // A damaged run is reported when its own turn comes.
      }
      yield;
    }
    const apart = namesApart(
      peers.sort((a, b) => a.start - b.start),
      true,
    );
    names = new Map(peers.map((peer) => [peer.id, apart.get(peer)]));
    return names.get(wanted);
  };
}
