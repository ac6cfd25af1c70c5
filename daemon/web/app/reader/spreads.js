/**
 * The pages that lie open together with page `index`, in reading order. A wide page stands alone, and pairing starts
 * afresh after it. So does the cover, unless `shifted`.
 * @param {number} index
 * @param {number} count
 * @param {(index: number) => boolean} isWide
 * @param {boolean} shifted
 */
export function spreadAt(index, count, isWide, shifted) {
  for (let first = 0; ; ) {
    const isCover = first === 0 && !shifted;
    const alone = isCover || first + 1 >= count || isWide(first) || isWide(first + 1);
    const spread = alone ? [first] : [first, first + 1];
    first += spread.length;
    if (first > index) return spread;
  }
}
