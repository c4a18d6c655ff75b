/** For 95% confidence. */
const Z = 1.96

/** Wilson's score interval for a proportion. */
export function wilsonInterval(successes: number, total: number): number[] {
  const margin = Z * Math.sqrt((successes * (total - successes)) / total + Z ** 2 / 4)
  return [-margin, margin].map((side) => (successes + Z ** 2 / 2 + side) / (total + Z ** 2))
}

/** Bonett and Price's adjusted Wald interval for a difference of paired proportions, from the pairs that disagree. */
export function pairedInterval(onlyFirst: number, onlySecond: number, total: number): number[] {
  const [first, second] = [onlyFirst, onlySecond].map((count) => (count + 1) / (total + 2))
  const margin = Z * Math.sqrt((first + second - (first - second) ** 2) / (total + 2))
  return [Math.max(-1, first - second - margin), Math.min(1, first - second + margin)]
}
