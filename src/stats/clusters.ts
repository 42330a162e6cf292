// Instances that share a passage, a template or an author are fewer observations than they seem.
import type { Sample } from "./contrast";
import { interval95 } from "./student";
import { meanOf } from "./summary";

/** A few large clusters leave fewer degrees of freedom than a test will assume (Satterthwaite). This makes up for it. */
function widening(sizes: number[]): number {
  const sumOf = (power: number): number => sizes.reduce((sum, size) => sum + size ** power, 0);
  const reach = (clusters: number): number => interval95(0, 1, Math.max(1, clusters - 1))[1];
  return reach(sumOf(2) ** 2 / sumOf(4)) / reach(sizes.length);
}

/**
 * One value for each cluster: the jackknife's, centred on the mean of all instances. So their mean is that mean, their
 * spread gives its standard error, and the difference of two samples' values does the same for the difference.
 */
export function byCluster(sample: Sample, clusterOf: (instance: string) => string): Sample {
  if (sample.size === 0) return sample;
  const mean = meanOf([...sample.values()]);
  const clusters = [...Map.groupBy(sample, ([id]) => clusterOf(id))];
  const pulls = clusters.map(([, members]) => {
    const excess = members.reduce((sum, [, value]) => sum + (value - mean), 0);
    return clusters.length > 1 ? ((clusters.length - 1) * excess) / (sample.size - members.length) : 0;
  });
  const [centre, scale] = [meanOf(pulls), widening(clusters.map(([, members]) => members.length))];
  return new Map(clusters.map(([name], at) => [name, mean + scale * ((pulls[at] as number) - centre)]));
}
