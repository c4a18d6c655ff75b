const MAX_NAME_LENGTH = 100

/** ` Did you mean "x"?` for the nearest of `names`, or nothing when none is near. */
export function didYouMean(typed: string, names: Iterable<string>): string {
  const name = nearest(typed, names)
  return name === undefined ? '' : ` Did you mean "${name}"?`
}

export function nearest(
  typed: string,
  names: Iterable<string>,
  maxEdits = Math.ceil(typed.length / 4),
): string | undefined {
  if (typed.length > MAX_NAME_LENGTH) return undefined
  const normalize = (name: string) => name.toLowerCase().replace(/[-_ ]/g, '')
  let best: string | undefined
  let fewestEdits = maxEdits + 1
  for (const name of names) {
    const edits = name.length > MAX_NAME_LENGTH ? fewestEdits : distance(normalize(typed), normalize(name))
    if (edits < fewestEdits) [best, fewestEdits] = [name, edits]
  }
  return best
}

/** Edits between two words, where swapping two neighbours is one. */
function distance(a: string, b: string): number {
  let twoBack: number[] = []
  let last = Array.from({ length: b.length + 1 }, (_, j) => j)
  for (let i = 1; i <= a.length; i++) {
    const row = [i]
    for (let j = 1; j <= b.length; j++) {
      const swap = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? twoBack[j - 2] : undefined
      const change = (last[j - 1] ?? 0) + (a[i - 1] === b[j - 1] ? 0 : 1)
      row.push(Math.min(change, (last[j] ?? 0) + 1, (row[j - 1] ?? 0) + 1, (swap ?? change) + 1))
    }
    twoBack = last
    last = row
  }
  return last[b.length] ?? 0
}
