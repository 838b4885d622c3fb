import type { Suite, Test } from './suite';

/** FNV-1a, stirred at the end so that texts which differ only there are not ranked together. */
function hash(text: string): number {
  let value = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) value = Math.imul(value ^ text.charCodeAt(i), 0x01000193);
  value = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  value = Math.imul(value ^ (value >>> 13), 0xc2b2ae35);
  return (value ^ (value >>> 16)) >>> 0;
}

/**
 * Orders nodes by the seed and by what each is called, not by its neighbours. So a seed keeps the
 * same tests in the same order while others are added, or left out to find which one interferes.
 */
export function shuffler(seed: number, root: string) {
  return <T extends Test | Suite>(nodes: T[]): T[] => {
    const twins = new Map<string, number>();
    const ranked = nodes.map((node) => {
      const name = [node.file?.slice(root.length), node.fullTitle()].join('\n');
      twins.set(name, (twins.get(name) ?? 0) + 1);
      return { node, rank: hash([seed, name, twins.get(name)].join('\n')) };
    });
    return ranked.sort((a, b) => a.rank - b.rank).map(({ node }) => node);
  };
}
